package replay

import (
	"errors"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
)

// Evidence is what has been seen of a project's files. Its functions may be
// called from any goroutine.
type Evidence struct {
	Project string
	Home    string // the user's, for `~`; may be empty
	Now     time.Time

	Turns     []history.Turn
	Acts      []Act
	Sightings []Sighting
	Glimpses  []Glimpse
	Statuses  []Status
	Repos     []Repo
	Saved     []Saved
	// Changed are the paths that the disk shows may have changed, whatever else is known of them.
	Changed []string
	Disk    Disk // nil if the present cannot be seen

	// Look, if set, is shown bytes whenever they are at hand, which spares a caller reading them again.
	Look func(id string, data []byte)
}

// Disk is the present.
type Disk interface {
	// Locate gives the path that a recorded one is at now, if the project has moved
	// or the disk spells it otherwise.
	Locate(path string) string
	// Stat does not follow a link. It fails if it cannot be told what is there.
	Stat(path string) (Stat, error)
	// Open is a file's bytes or a link's target, with no ID yet.
	Open(path string) history.File
}

type noDisk struct{}

func (noDisk) Locate(path string) string { return path }
func (noDisk) Stat(string) (Stat, error) { return Stat{}, errors.New("the files are not at hand") }
func (noDisk) Open(string) history.File  { return history.File{} }

// Stat is what the disk says of a path.
type Stat struct {
	Kind   checkpoint.Kind
	Target string // of a symlink
	Size   int64
	// Linked is set, and nothing else is, if a folder on the way is a symlink.
	Linked bool
	// Born is zero if the disk does not say.
	Modified, Born time.Time
	// Changed is when its content, name or mode last changed.
	Changed time.Time
}

// Act is one call of a tool, or one command that the user gave with `!`.
type Act struct {
	history.Cause // whose Time is when it was asked for
	End           time.Time
	// Until is set for a command that goes on in the background, and may until then.
	Until  time.Time
	Folder string
	// Path is the file of an edit tool or of Read.
	Path string

	// Failed is set if it failed, was refused, or has no recorded result.
	Failed bool
	// Finished is set if it is known to have ended at Until.
	Finished bool
	// Created is set if the tool said that the file was new.
	Created bool
	// Converts is set if the tool is of a release that may give what it writes other line ends.
	Converts bool
	// Diff is set if Claude Code itself watched what a command did to the files that git does not ignore.
	Diff *CommandDiff
	// Record reads the call's texts. It is nil if they are lost.
	Record Record
}

// CommandDiff lists the files that a command changed, and of those, the ones that it created and deleted.
type CommandDiff struct{ Changed, Created, Deleted []string }

// Record reads the two halves of a call when they are needed. Most results never are.
type Record interface {
	Input() (Input, error)
	Result() (Result, error)
}

// Input is what an edit tool was asked to do.
type Input struct {
	Content *string // of Write
	Edits   []Replacement
}

// Result is what a tool reported. The texts of edit tools and of Read hide line
// ends, and those of Read a byte-order mark. They have U+FFFD for bytes that are not UTF-8.
type Result struct {
	// Before is the whole text before an edit, and Patch the edit's hunks, with spaces for tabs.
	Before *string
	Patch  []Hunk
	// Input is what was really done, if that was reported.
	Input Input
	// Altered is set if the user changed the edit before allowing it.
	Altered bool

	// Text is what Read showed from FirstLine on, or what a command printed.
	Text      string
	FirstLine int
	Whole     bool
	// Hunks are those of the files in a command's diff, with their line ends. Some may be left out.
	Hunks map[string][]Hunk
}

// Sighting is a path's whole content, or its absence, at some time.
type Sighting struct {
	Path string
	At   time.Time
	// Again are later times at which it was taken for unchanged, in order.
	Again []time.Time
	// File may lack its ID, and then is read to learn it. One that cannot be read is passed over.
	File   history.File
	Source history.Source
	// Detail, if set, gives the file with its mode, which takes longer to learn.
	Detail func() history.File
	// Modified, if set, gives the file's own date, or else zero.
	Modified func() time.Time
	// Follows is set if it was read through any link at the path.
	Follows bool
	// Vague is set if the path had the content at about that time, but perhaps not just then, if a turn was under way.
	Vague bool
	// Racy is set if it did not wait for the acts that were under way, such as a background subagent's.
	Racy bool
	// Then, if set, is what changed the file next, as far as the source knows.
	Then *history.Cause
}

// Saved is a whole tree that the floor saved at the start or the end of a Turn.
type Saved struct {
	ID string
	At time.Time
	// Files gives what it has at some paths, and at any others that it spells out. It leaves out those that it does not account for.
	Files func(paths []string) map[string]history.File
}

// Glimpse is some numbered lines of a file, which Claude Code showed on finding that it had changed.
type Glimpse struct {
	Path string
	At   time.Time
	Text func() (string, error)
}

// Status is the output of `git status --short` at the start of a session.
type Status struct {
	Folder string
	At     time.Time
	// Early is set if it was taken when the process started, which may have been long before.
	Early bool
	// Text also reports whether it is whole.
	Text func() (string, bool)
}
