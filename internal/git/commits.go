package git

import (
	"bufio"
	"cmp"
	"context"
	"path"
	"strconv"
	"strings"
	"time"
)

// Commit is a commit's place in the history.
type Commit struct {
	ID      string
	At      time.Time
	Parents []string
}

// parseCommit reads a time, an id and the ids of any parents.
func parseCommit(line string) Commit {
	fields := strings.Fields(line)
	if len(fields) < 2 {
		return Commit{}
	}
	return Commit{ID: fields[1], At: unixTime(fields[0]), Parents: fields[2:]}
}

func unixTime(text string) time.Time {
	seconds, _ := strconv.ParseInt(text, 10, 64) // a damaged time is taken for a very old one
	return time.Unix(seconds, 0)
}

func lines(texts []string) string {
	if len(texts) == 0 {
		return ""
	}
	return strings.Join(texts, "\n") + "\n"
}

// Commits walks back from some commits, which may be missing, as the options of rev-list say.
func (r Repo) Commits(ctx context.Context, tips []string, options ...string) (commits []Commit, err error) {
	arguments := append([]string{"rev-list", "--ignore-missing", "--timestamp", "--parents", "--stdin"}, options...)
	output, err := r.Feed(ctx, lines(tips), append(arguments, "--")...)
	for line := range strings.Lines(output) {
		commits = append(commits, parseCommit(line))
	}
	return commits, err
}

// Edit is a path at which a commit differs from all of its parents.
type Edit struct {
	Commit Commit
	// Step is the commit's place among those that were asked about.
	Step int
	Path string
	// Old is what the first parent has.
	Old, New Entry
}

// maxUnreadable is how many commits with a missing tree or parent are passed over, at a process each.
const maxUnreadable = 8

// Edits visits what some commits changed, in order: at least at or under some
// paths, or with no paths, everywhere. A step is the id of a commit that exists,
// which may be followed by a space and the one to compare it with.
//
// It goes on after a commit that cannot be read, and then returns its error.
func (r Repo) Edits(ctx context.Context, steps, names []string, visit func(Edit)) (failure error) {
	for first, tries := 0, 0; first < len(steps) && tries <= maxUnreadable; tries++ {
		done, err := r.edits(ctx, steps[first:], names, func(edit Edit) {
			edit.Step += first
			visit(edit)
		})
		if err == nil {
			break
		}
		first, failure = first+done+1, err
	}
	return failure
}

// edits runs one process, and returns how many steps it got through.
func (r Repo) edits(ctx context.Context, steps, names []string, visit func(Edit)) (done int, err error) {
	arguments := []string{
		"diff-tree", "--stdin", "-r", "-c", "-z", "--raw", "--root", "--always",
		"--no-renames", "--no-abbrev", "--format=%ct %H %P", "--encoding=none",
	}
	var complaints strings.Builder
	command := r.Command(ctx, append(arguments, r.limit(names)...)...)
	command.Stdin, command.Stderr = strings.NewReader(lines(steps)), &complaints
	pipe, err := command.StdoutPipe()
	if err = cmp.Or(err, command.Start()); err != nil {
		return 0, Explain(err, "diff-tree", "")
	}
	output := bufio.NewReaderSize(pipe, 64<<10)
	var commit Commit
	for {
		record, err := output.ReadString(0)
		if err != nil {
			return done, Explain(command.Wait(), "diff-tree", complaints.String())
		}
		record = strings.Trim(record, "\n\x00")
		switch {
		case strings.HasPrefix(record, ":"):
			name, _ := output.ReadString(0) // an error ends the next round
			edit := Edit{Commit: commit, Step: done - 1, Path: path.Join(r.Dir, strings.TrimSuffix(name, "\x00"))}
			edit.Old, edit.New = sides(record)
			visit(edit)
		case record != "":
			commit = parseCommit(record)
			done++
		}
	}
}

// sides reads a raw diff's record: a mode for each parent and for the commit, an id for each, and a status.
func sides(record string) (before, after Entry) {
	fields := strings.Fields(strings.TrimLeft(record, ":"))
	count := len(fields) / 2
	if count < 2 {
		return Entry{}, Entry{}
	}
	return entry(fields[0], fields[count]), entry(fields[count-1], fields[2*count-1])
}
