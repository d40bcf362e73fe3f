package guard

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/shell"
)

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
