package coverage

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/prewind/prewind/checkpoint"
)

// Evidence is what a real session has left behind. Paths are in the model's form.
type Evidence struct {
	State  checkpoint.State
	Folder string // where Claude Code was launched
	Home   string // the user's, for `~`
	// Backups is the folder of Claude Code's backups, for commands that copy from it.
	Backups string
	Acts    []Act // in order of Start

	// Paths are all that may have changed, and Present is the disk around them now.
	Paths   []string
	Present checkpoint.Disk
	// Born is when some of the files were created, if the file system knows.
	Born map[string]time.Time

	Git
}

// Actor is who changed a file.
type Actor string

// The actors.
const (
	Claude   Actor = "claude"
	Subagent Actor = "subagent" // or a forked skill
	User     Actor = "user"     // through `!` input
	// Outside is a hand edit, an earlier rewind, another session or another program.
	Outside Actor = "outside"
)

// Cause is one change's author.
type Cause struct {
	Prompt  int // the number of the turn that it happened in or after; 0 if unknown
	By      Actor
	Tool    string // such as "Edit" or "Bash"; empty for Outside
	Command string // of a shell tool
	Agent   string // the subagent's id
	Time    time.Time
	// Guessed marks a cause that only fits the time of a change.
	Guessed bool
}

// String is the cause in words, to follow "changed".
func (c Cause) String() string {
	text, when := "outside Claude Code", "after"
	if c.By != Outside {
		text, when = "by "+map[Actor]string{Subagent: "a subagent's ", User: "your "}[c.By]+c.Tool, "in"
		if c.Command != "" {
			text += " `" + c.Command + "`"
		}
		if c.Guessed {
			text = "probably " + text
		}
	}
	if c.Prompt == 0 {
		return text
	}
	return fmt.Sprintf("%s, %s prompt %d", text, when, c.Prompt)
}

// Act is one call of an edit tool or a shell.
type Act struct {
	Cause
	End    time.Time
	Failed bool

	// Before has, for each file whose old text the transcript shows, every
	// content that the text may stand for.
	Before map[string][]checkpoint.Content

	// Path is an edit tool's file. Created is set if the tool said it was new.
	// After is unknown unless the call spells it out.
	Path    string
	Created bool
	After   checkpoint.Content

	// Folder is where a command started. Changed and Added are the files that
	// Claude Code itself saw it change, and of those, create.
	Folder         string
	Changed, Added []string
}

// Git is what repositories and the floor hold of some paths.
type Git struct {
	// Repos are the tops of the working trees around the paths.
	Repos []string
	// Heads are the commits that were checked out during the session, oldest
	// first. Each repository's first has all of its files; later ones, those
	// that differ from the one before.
	Heads []Head
	// Versions are all that git can give back of each path.
	Versions map[string][]Version
	// Ignored are the present files that git ignores.
	Ignored map[string]bool
	// Floors are the states that prewind saved, by the id of their prompt.
	Floors map[string]SavedState
}

func (g Git) inRepo(name string) bool {
	return slices.ContainsFunc(g.Repos, func(repo string) bool { return strings.HasPrefix(name, repo+"/") })
}

// Head is a commit that became the current one at some time.
type Head struct {
	Since time.Time // zero if before the session
	Files map[string]checkpoint.Node
}

// Version is a file as git has it.
type Version struct {
	checkpoint.Node
	Repo string
	// Commit is an id, or empty for the index.
	Commit string
	Stash  bool
}

// SavedState is the working tree as the floor saved it.
type SavedState struct {
	ID string
	// Files has each path that the state accounts for, absent ones included.
	Files map[string]checkpoint.Node
}
