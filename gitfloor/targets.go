package gitfloor

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/shell"
)

// maxTargets is how many paths a wildcard or a listing is expanded to. Past it,
// the change is taken to cover the whole folder.
const maxTargets = 2000

// concrete replaces wildcards and listings with the paths that they name on the
// disk now. What cannot be replaced is left as a pattern.
func concrete(changes []shell.Change) (all []shell.Change) {
	for i, c := range changes {
		// What an earlier part of the command makes is not on the disk yet.
		madeEarlier := func(name string) bool {
			return slices.ContainsFunc(changes[:i], func(earlier shell.Change) bool { return earlier.Creates(name) })
		}
		if c.Listing.Format != "" {
			names, err := listed(c.Listing)
			if c.Listing.File != "" && madeEarlier(c.Listing.File) || err != nil || len(names) > maxTargets {
				c.Careful = true // it may touch anything, which is no reason to stop it
				all = append(all, c)
				continue
			}
			for _, name := range names {
				all = append(all, shell.Change{Kind: c.Kind, Path: c.Path.Join(shell.Exactly(name)), Careful: c.Careful, Stray: c.Stray})
			}
			continue
		}
		if _, exact := c.From.Literal(); !exact && slices.ContainsFunc(changes[:i], func(earlier shell.Change) bool {
			return earlier.Kind != shell.Remove && (host.Within(earlier.Path.Root(), c.From.Root()) || host.Within(c.From.Root(), earlier.Path.Root()))
		}) {
			all = append(all, shell.Change{Kind: shell.Write, Path: c.Path, Tree: true, Careful: true, Stray: c.Stray})
		}
		madeAFolder := func(name string) bool {
			return slices.ContainsFunc(changes[:i], func(earlier shell.Change) bool { return earlier.Kind == shell.Touch && earlier.Creates(name) })
		}
		for _, from := range expand(c.From) {
			for _, to := range expand(c.Path) {
				each := c
				each.From, each.Path = from, to
				source, exact := from.Literal()
				if folder, known := to.Literal(); c.Into && known && (host.Lstat(host.Real(folder)).Kind == checkpoint.Folder || madeAFolder(folder)) {
					if each.Into, each.Path = false, to.Join(shell.Exactly(path.Base(source))); !exact {
						each.Path, each.Tree, each.Careful = to, true, true
					}
				}
				all = append(all, each)
			}
		}
		// The pattern stays too, for the files that the command itself moves there.
		if _, exact := c.Path.Literal(); !exact && i > 0 && c.From == "" && !strings.Contains(string(c.Path), "**") {
			all = append(all, c)
		}
	}
	return all
}

// expand matches a wildcard against the disk, unless that takes a search.
func expand(pattern shell.Pattern) []shell.Pattern {
	if _, exact := pattern.Literal(); exact || strings.Contains(string(pattern), "**") {
		return []shell.Pattern{pattern}
	}
	matches := []shell.Pattern{"/"}
	for part := range strings.SplitSeq(string(pattern[1:]), "/") {
		var next []shell.Pattern
		for _, folder := range matches {
			if _, exact := shell.Pattern(part).Literal(); exact {
				next = append(next, folder.Join(shell.Pattern(part)))
				continue
			}
			entries, _ := os.ReadDir(host.Native(folder.Root())) // nor can the shell read it
			for _, entry := range entries {
				if shell.Pattern(part).Matches(entry.Name(), false) {
					next = append(next, folder.Join(shell.Exactly(entry.Name())))
				}
			}
		}
		if matches = next; len(matches) > maxTargets {
			return []shell.Pattern{pattern}
		}
	}
	// The shell passes on a pattern that matches nothing, such as app/[id].
	if text, _ := pattern.Literal(); len(matches) == 0 || exists(text) {
		matches = append(matches, shell.Exactly(text))
	}
	return matches
}

// maxListing is the largest archive or patch that is read.
const maxListing = 64 << 20

// listed reads the relative paths that an archive or a patch names.
func listed(listing shell.Listing) (names []string, err error) {
	var source io.Reader = strings.NewReader(listing.Text)
	var archive *zip.Reader
	if listing.Text == "" {
		file, info, err := host.Open(host.Native(listing.File))
		if err != nil {
			return nil, err
		}
		defer file.Close()
		if source = file; listing.Format == "zip" {
			if archive, err = zip.NewReader(file, info.Size()); err != nil {
				return nil, err
			}
		}
	}
	switch listing.Format {
	case "zip":
		for _, member := range archive.File {
			names = append(names, member.Name)
		}
	case "tar":
		names, err = tarMembers(source)
	default:
		names, err = patchedFiles(source)
	}
	var stripped []string
	for _, name := range names {
		parts := strings.Split(name, "/")
		if listing.Strip < 0 {
			stripped = append(stripped, path.Base(name))
		} else if len(parts) > listing.Strip && !strings.HasSuffix(name, "/") {
			stripped = append(stripped, strings.TrimLeft(strings.Join(parts[listing.Strip:], "/"), "/"))
		}
	}
	return stripped, err
}

func tarMembers(source io.Reader) (names []string, err error) {
	buffered := bufio.NewReader(source)
	switch magic, _ := buffered.Peek(2); string(magic) {
	case "\x1f\x8b":
		if source, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	case "BZ":
		source = bzip2.NewReader(buffered)
	default:
		source = buffered
	}
	limited := &io.LimitedReader{R: source, N: maxListing}
	for members := tar.NewReader(limited); ; {
		header, err := members.Next()
		if errors.Is(err, io.EOF) && limited.N > 0 {
			return names, nil
		} else if err != nil {
			return nil, err
		}
		if header.Typeflag != tar.TypeDir && header.Typeflag != tar.TypeXGlobalHeader {
			names = append(names, header.Name)
		}
	}
}

func patchedFiles(source io.Reader) (names []string, err error) {
	text, err := io.ReadAll(io.LimitReader(source, maxListing))
	for line := range strings.Lines(string(text)) {
		switch line = strings.TrimRight(line, "\r\n"); {
		case strings.HasPrefix(line, "rename ") || strings.HasPrefix(line, "GIT binary patch") || strings.HasPrefix(line, "deleted file"):
			err = errors.New("it names files in other ways too")
		case strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ "):
			name, _, _ := strings.Cut(line[4:], "\t")
			if plain, err := strconv.Unquote(name); err == nil {
				name = plain
			}
			if name != "/dev/null" {
				names = append(names, name)
			}
		}
	}
	if len(names) == 0 || len(text) == maxListing {
		err = errors.New("it is no unified diff, or too long a one")
	}
	return names, err
}
