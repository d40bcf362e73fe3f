package replay

import (
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unique"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/parallel"
	"github.com/prewind/prewind/internal/shell"
)

// printed is what the output of `git status` or `git diff` says of a working tree.
type printed struct {
	head int // the place in Heads of the commit that was checked out
	// codes has each path that a status lists. Most statuses list the same paths.
	codes map[unique.Handle[string]]code
	// complete is set if the paths that a status does not list were as the commit has them.
	complete bool
	// early is set if the tree may have changed between the status and its time.
	early bool
	// diffs gives each of the files of a diff.
	diffs map[string]func() *fileDiff
}

// code is what a status says of a path, in few bytes.
type code uint8

const (
	otherCode    code = iota
	newCode           // untracked, or added
	modifiedCode      // in the index or in the working tree, but not both
	folderCode        // a whole folder, of which git does not list the files
)

func codeOf(letters, name string) code {
	switch {
	case strings.HasSuffix(name, "/"):
		return folderCode
	case letters == "??" || letters == "A " || letters == "AM":
		return newCode
	case letters == " M" || letters == "M ":
		return modifiedCode
	}
	return otherCode
}

// fileDiff is one file's part of a diff.
type fileDiff struct {
	// from and to are the starts of the ids of its two sides.
	from, to string
	hunks    []Hunk
}

type timedStatus struct {
	at   int64
	read func() *printed
}

func (r *replay) addStatuses() {
	for _, status := range r.Statuses {
		folder := r.locate(status.Folder)
		repo := r.repoOf(folder)
		if repo == nil || repo.Failure != nil {
			continue
		}
		at := status.At.UnixNano()
		repo.statuses = append(repo.statuses, timedStatus{at, sync.OnceValue(func() *printed {
			text, whole := status.Text()
			p := parseStatus(text, folder, whole, repo.headAt(at))
			p.early = status.Early
			return p
		})})
	}
}

// printedPaths lists the files that any status or diff shows to have been changed.
func (r *replay) printedPaths() []string {
	var all []func() *printed
	for _, c := range r.commandOf {
		if c.printed != nil {
			all = append(all, c.printed)
		}
	}
	for _, repo := range r.repos {
		for _, status := range repo.statuses {
			all = append(all, status.read)
		}
	}
	parallel.Each(len(all), func(i int) { all[i]() })
	found := map[string]bool{}
	for _, read := range all {
		p := read()
		for name := range p.diffs {
			found[name] = true
		}
		for name, code := range p.codes {
			if code != folderCode {
				found[name.Value()] = true
			}
		}
	}
	return slices.Collect(maps.Keys(found))
}

func (r *replay) readPrinted(c *command) *printed {
	result, p := c.result(), c.effects.Printed
	at := c.End.UnixNano()
	if len(result.Text) > history.MaxText {
		return &printed{}
	} else if p.Kind == shell.Diff {
		return &printed{diffs: c.readDiffs(result.Text)}
	} else if c.heads > 0 { // it cannot be told which commit the status was against
		return &printed{}
	}
	folder := c.repo.Dir
	if p.Path != "" {
		folder = r.Disk.Locate(p.Path)
	}
	whole := result.Whole && (p.Lines == 0 || strings.Count(result.Text, "\n")+1 < p.Lines)
	return parseStatus(result.Text, folder, whole, c.repo.headAt(at))
}

// readDiffs keeps the text of a diff only if it has so many files that reading it again for each would be slow.
func (c *command) readDiffs(text string) map[string]func() *fileDiff {
	const few = 16
	parsed, diffs := parseDiff(text, c.repo.Dir), map[string]func() *fileDiff{}
	for name, diff := range parsed {
		if len(parsed) > few {
			diffs[name] = func() *fileDiff { return diff }
		} else {
			diffs[name] = func() *fileDiff { return parseDiff(c.result().Text, c.repo.Dir)[name] }
		}
	}
	return diffs
}

// maxListed is how many paths of one status are read.
const maxListed = 50_000

// parseStatus reads git's short format. Any line of another form leaves it incomplete.
func parseStatus(text, folder string, whole bool, head int) *printed {
	p := &printed{head: head, codes: map[unique.Handle[string]]code{}, complete: whole}
	for line := range strings.Lines(text) {
		if len(p.codes) >= maxListed {
			p.complete = false
			break
		}
		line = strings.TrimRight(line, "\r\n")
		if len(line) > 2 && line[1] == ' ' && line[2] != ' ' {
			line = " " + line // the first line may have lost its leading space
		}
		if strings.HasPrefix(line, "## ") || line == "" {
			continue
		} else if len(line) < 4 || line[2] != ' ' || strings.Trim(line[:2], " MTADRCU?!") != "" {
			p.complete = false
			continue
		}
		for name := range strings.SplitSeq(line[3:], " -> ") {
			if plain, err := strconv.Unquote(name); err == nil {
				name = plain
			}
			p.codes[unique.Make(path.Join(folder, name))] = codeOf(line[:2], name)
		}
	}
	return p
}

// parseDiff reads the files of git's unified format, less those whose names it quotes.
func parseDiff(text, top string) map[string]*fileDiff {
	diffs, current := map[string]*fileDiff{}, new(fileDiff)
	for line := range strings.SplitSeq(text, "\n") {
		switch {
		case strings.HasPrefix(line, "diff --git "):
			current = new(fileDiff)
		case strings.HasPrefix(line, "@@ -"):
			current.hunks = append(current.hunks, parseHunkHeader(line))
		case len(current.hunks) > 0:
			h := &current.hunks[len(current.hunks)-1]
			h.Lines = append(h.Lines, line)
		case strings.HasPrefix(line, "index "):
			current.from, current.to, _ = strings.Cut(strings.Fields(line + " ..")[1], "..")
		case strings.HasPrefix(line, "+++ b/"):
			diffs[path.Join(top, strings.TrimSuffix(line[len("+++ b/"):], "\t"))] = current
		}
	}
	return diffs
}

func parseHunkHeader(line string) (h Hunk) {
	side := func(field string) (start, count int) {
		first, length, hasLength := strings.Cut(strings.TrimLeft(field, "+-"), ",")
		start, _ = strconv.Atoi(first)
		count, _ = strconv.Atoi(length)
		if !hasLength {
			count = 1
		}
		return start, count
	}
	fields := strings.Fields(line + " +0")
	h.OldStart, h.OldLines = side(fields[1])
	h.NewStart, h.NewLines = side(fields[2])
	return h
}

// events are what the output says of one path.
func (p *printed) events(repo *repository, name string) []event {
	if diff := p.diffs[name]; diff != nil {
		return diffEvents(repo, diff)
	} else if p.codes == nil {
		return nil
	}
	committed := repo.Committed(p.head, name)
	switch code, listed := p.codes[unique.Make(name)]; {
	case code == newCode:
		return []event{{clue: &clue{kind: existsClue}}}
	case code == modifiedCode:
		return []event{{clue: &clue{kind: existsClue}}, {clue: differsFrom(committed)}}
	case listed || !p.complete || !committed.HasContent() && repo.Ignored(name):
		return nil
	}
	for folder := path.Dir(name); len(folder) >= len(repo.Dir) && folder != "/"; folder = path.Dir(folder) {
		if _, listed := p.codes[unique.Make(folder)]; listed { // git names a new folder, and not what is in it
			return nil
		}
	}
	if p.early || repo.Converts && committed.HasContent() {
		return []event{{clue: suggestion(committed, history.InGit)}}
	}
	return []event{{sighting: &Sighting{File: committed, Source: history.InGit}}}
}

// diffEvents are what a diff says of one file. Its bytes are rebuilt again when they are asked for.
func diffEvents(repo *repository, read func() *fileDiff) []event {
	content, ok := read().rebuild(repo)
	if !ok {
		return []event{{clue: &clue{kind: existsClue}}}
	}
	content.Source = func(to io.Writer) error {
		again, _ := read().rebuild(repo) // without it, the bytes are not known
		return again.Copy(to)
	}
	return []event{{sighting: &Sighting{File: history.File{Kind: checkpoint.File, Content: content}, Source: history.InTranscript}}}
}

// rebuild starts from git's side of the diff. The id that the diff gives for the file proves the outcome.
func (d *fileDiff) rebuild(repo *repository) (history.Content, bool) {
	if d == nil {
		return history.Content{}, false
	}
	var base []byte
	if strings.Trim(d.from, "0") != "" {
		blob, _ := repo.Blob(d.from)
		base, _ = blob.Read() // then the hunks do not fit
	}
	hunks := slices.Clone(d.hunks)
	for i := range hunks {
		// The output is trimmed, which takes the blank lines off the end of its last hunk.
		old, _ := hunks[i].sides()
		if missing := hunks[i].OldLines - len(old); i == len(hunks)-1 && missing > 0 {
			hunks[i].OldLines, hunks[i].NewLines = hunks[i].OldLines-missing, hunks[i].NewLines-missing
		}
	}
	for _, ending := range []string{"", "\r"} {
		data, ok := patch(base, withLastEnding(hunks, ending))
		if content := history.Bytes(data); ok && len(d.to) >= 7 && strings.HasPrefix(content.ID, d.to) && !repo.Converts {
			return content, true
		}
	}
	return history.Content{}, false
}

func withLastEnding(hunks []Hunk, ending string) []Hunk {
	if len(hunks) == 0 || len(hunks[len(hunks)-1].Lines) == 0 {
		return hunks
	}
	hunks = slices.Clone(hunks)
	last := &hunks[len(hunks)-1]
	last.Lines = slices.Clone(last.Lines)
	last.Lines[len(last.Lines)-1] += ending
	return hunks
}
