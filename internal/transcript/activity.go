package transcript

import (
	"context"
	"strings"
	"time"
)

// Activity is all that one transcript says about files, in file order. It keeps
// where texts are, and reads them when they are asked for: from any goroutine,
// and whether or not the File is closed. Paths are as the transcript has them.
type Activity struct {
	Uses        []Use
	Notices     []Notice
	Statuses    []Status
	Backups     []BackupRun
	Checkpoints []CheckpointMark
	Last        time.Time // of any record
}

// ReadActivity reads a transcript for its activity alone. Progress is as for Open.
func ReadActivity(ctx context.Context, path string, progress func(share float64)) (*Activity, error) {
	return readActivity(ctx, path, 0, progress)
}

func readActivity(ctx context.Context, path string, start int64, progress func(share float64)) (*Activity, error) {
	file, err := open(ctx, path, start, progress, forActivity)
	if err != nil {
		return nil, err
	}
	return file.activity.Load(), nil
}

// Activity returns what the transcript says about files, from one of its Lines on, or perhaps
// from before. That takes a second pass over those, unless it was opened with OpenWithActivity.
func (f *File) Activity(ctx context.Context, from int) (*Activity, error) {
	if activity := f.activity.Load(); activity != nil {
		return activity, nil
	} else if from == 0 {
		return readActivity(ctx, f.Path, 0, nil)
	}
	return readActivity(ctx, f.Path, f.Lines[from].offset, nil)
}

// ForgetActivity frees what OpenWithActivity gathered. Asking for it again takes a second pass.
func (f *File) ForgetActivity() { f.activity.Store(nil) }

// Use is one call of a tool that reads or may change files, with its result. The inline
// commands of a skill are one use of the tool Skill, whether the model or the user asked for it.
type Use struct {
	// ID is the same in every transcript that repeats the call, as a fork does.
	ID      Key
	Tool    string
	Path    string // for Read and the edit tools
	Command string // for Bash, PowerShell and Monitor
	Cwd     string
	Agent   string // empty in the main conversation

	// Start is when the model asked, and End when the result came; zero if none did.
	// A damaged record is given the time of the one before it.
	Start, End time.Time
	// Finished is when Claude Code said that a command in the background had ended; zero if it has not.
	Finished time.Time
	Diff     *CommandDiff // nil if Claude Code took none

	source        *source
	input, result span

	Failed     bool // with an error, rejected or interrupted
	Background bool // the command may have run on after End
	Created    bool // a Write made a new file
	Damaged    bool // one of its two records could not be read
}

// Texts is where a call's two halves lie. It is all that has to be kept of a Use to read them.
type Texts struct {
	source        *source
	id            Key
	input, result span
	class         toolClass
	failed        bool
	// lost is set if a result came, and its record is damaged.
	lost bool
}

// toolClass says what form a tool's result has.
type toolClass uint8

const (
	otherTool toolClass = iota
	readTool
	commandTool
	editTool
)

// Texts reads nothing yet.
func (u *Use) Texts() Texts {
	texts := Texts{source: u.source, id: u.ID, input: u.input, result: u.result, failed: u.Failed, lost: u.Damaged && !u.End.IsZero()}
	switch u.Tool {
	case "Read":
		texts.class = readTool
	case "Bash", "PowerShell", "Monitor":
		texts.class = commandTool
	case "Write", "Edit", "MultiEdit", "NotebookEdit":
		texts.class = editTool
	}
	return texts
}

// CommandDiff is the files that Claude Code saw a command change, those that it
// left out the hunks of too. Changed includes the other two.
type CommandDiff struct {
	Changed, Created, Deleted []string
}

// Notice says that a file was seen to have changed since the model last read it.
type Notice struct {
	Path  string
	At    time.Time
	Agent string

	source *source
	record span
}

// Snippet is the numbered lines around the change. It may be empty.
func (n *Notice) Snippet() (string, error) {
	record, err := decodeAt[struct {
		Attachment struct {
			Snippet string `json:"snippet"`
		} `json:"attachment"`
	}](n.source, n.record)
	return record.Attachment.Snippet, err
}

// Status is what git said of the working tree as a conversation began.
type Status struct {
	At  time.Time
	Cwd string

	source *source
	record span
}

func (s *Status) report() (string, error) {
	record, err := decodeAt[struct {
		Attachment struct {
			Context struct {
				Report string `json:"gitStatus"`
			} `json:"context"`
		} `json:"attachment"`
	}](s.source, s.record)
	return record.Attachment.Context.Report, err
}

// Text is the lines of `git status --short`, which are none for a clean tree, and
// whether some may be missing. The first line may have lost its leading space.
func (s *Status) Text() (lines string, cut bool, err error) {
	report, err := s.report()
	_, rest, found := strings.Cut(report, "\nStatus:\n")
	if !found {
		return "", true, err
	}
	lines, _, _ = strings.Cut(rest, "\n\nRecent commits:")
	if strings.TrimSpace(lines) == "(clean)" {
		return "", false, nil
	}
	if notice := strings.Index(lines, "... (truncated"); notice >= 0 {
		// The line before the notice may stop anywhere.
		lines = strings.TrimRight(lines[:notice], "\n")
		return lines[:max(strings.LastIndexByte(lines, '\n'), 0)], true, nil
	}
	return strings.TrimRight(lines, "\n"), strings.TrimSpace(lines) == "", nil
}

// Head is the branch that was checked out, and the start of its commit's id.
// Either is empty if the record does not say.
func (s *Status) Head() (branch, commit string, err error) {
	report, err := s.report()
	_, branch, _ = strings.Cut(report, "Current branch: ")
	branch, _, _ = strings.Cut(branch, "\n")
	_, commit, _ = strings.Cut(report, "\nRecent commits:\n")
	commit, _, _ = strings.Cut(commit, " ")
	return branch, commit, err
}
