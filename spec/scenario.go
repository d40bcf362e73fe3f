package spec

import (
	"io/fs"
	"path"
	"strings"

	"github.com/prewind/prewind/checkpoint"
)

// Project is the folder that a scenario's paths are relative to. They may lead
// one level out of it.
const Project = "/home/dev/project"

// Scenario is a session in writing.
type Scenario struct {
	Name  string // for messages; the file's, if it came from one
	Steps []Step
}

// Step is one line of a scenario, or one shell command of such a line. Its verb
// says which of the other fields count.
type Step struct {
	Verb Verb
	Line int // from 1; zero if the step was not parsed

	By       checkpoint.Actor // of Edit, Sed and Bash
	Path, To string
	Text     string
	Number   int // a prompt's, as the menu counts them; or a count
	Mode     fs.FileMode
	Words    []string // the choices made, such as a menu action or the options of rm
	Commands []Step   // of Bash, Bang and Opaque, which stop at the first that fails

	// These shape the Content of a file.
	Filler    int  // how many dots come before Text
	NoNewline bool // Text is not made a line
}

// Verb is the kind of a step.
type Verb string

// Verbs that set a scenario up. They come before all others.
const (
	Version Verb = "version" // Text
	SDK     Verb = "sdk"
	Cap     Verb = "cap" // Number
)

// Verbs of things that happen. docs/scenarios.md says what each does, and the comments here which fields it has.
const (
	File            Verb = "file"    // Path and Content
	Prompt          Verb = "prompt"  // Text
	Idle            Verb = "idle"    // Number of prompts
	Slash           Verb = "slash"   // Text
	Message         Verb = "message" // Text
	Edit            Verb = "edit"    // By, Path and Content
	Sed             Verb = "sed"     // By, Path and Content
	Bash            Verb = "bash"    // By and Commands; a hand edit is one By checkpoint.Hand
	Bang            Verb = "!"       // Commands
	End             Verb = "end"
	Commit          Verb = "commit" // Words: the paths
	Compact         Verb = "compact"
	Exit            Verb = "exit"
	Resume          Verb = "resume" // Number of the session, or 0 for the same
	Fork            Verb = "fork"
	Clear           Verb = "clear"
	Set             Verb = "set"        // Words: the scope, the setting, and on or off
	KeepDays        Verb = "keep-days"  // Number
	Permission      Verb = "permission" // Text
	Wait            Verb = "wait"       // Number, and the unit in Words
	Sweep           Verb = "sweep"
	LoseBackup      Verb = "lose-backup" // Number of the prompt, and Path
	LinkBackup      Verb = "link-backup" // Number of the prompt, and Path
	Rewind          Verb = "rewind"      // Number of the prompt, and Action
	Predict         Verb = "predict"     // Number of the prompt
	Gate            Verb = "gate"        // Words: on or off
	PreviousSession Verb = "rewind previous-session"
)

// Verbs of shell commands.
const (
	Overwrite Verb = ">"     // Path and Content
	Append    Verb = ">>"    // Path and Content
	Remove    Verb = "rm"    // Path, and the options in Words
	Move      Verb = "mv"    // Path and To
	Copy      Verb = "cp"    // Path and To
	CopyTimes Verb = "cp -p" // Path and To
	HardLink  Verb = "ln"    // Path and To
	Symlink   Verb = "ln -s" // Path and To
	Chmod     Verb = "chmod" // Path and Mode
	Touch     Verb = "touch" // Path
	Mkdir     Verb = "mkdir" // Path

	GitReset    Verb = "git reset"       // Text: the revision, if any
	GitCheckout Verb = "git checkout"    // Words: a branch, or paths
	GitRestore  Verb = "git restore"     // Words: the paths; Text: the revision, if any
	GitBranch   Verb = "git checkout -b" // Text: the branch
	GitClean    Verb = "git clean"       // Words: the options
	// Opaque is any other program: Text is its command line, and Commands are what it does.
	Opaque Verb = "does"
)

// Verbs of expectations.
const (
	expectFile       Verb = "expect file"
	expectAbsent     Verb = "expect absent"
	expectMode       Verb = "expect mode"
	expectStatus     Verb = "expect status"
	expectRow        Verb = "expect row"
	expectActions    Verb = "expect actions"
	expectCoverage   Verb = "expect coverage"
	expectPlan       Verb = "expect plan"
	expectUntouched  Verb = "expect untouched"
	expectDestroys   Verb = "expect destroys"
	expectMessage    Verb = "expect message"
	expectInput      Verb = "expect input"
	expectPermission Verb = "expect permission"
	expectMenu       Verb = "expect menu"
	expectBackups    Verb = "expect backups"
	expectRefused    Verb = "expect refused"
	expectAllowed    Verb = "expect allowed"
	expectSkipped    Verb = "expect reply skipped-links"
	expectError      Verb = "expect reply error"
	expectPrevious   Verb = "expect previous-session"
)

// Expectation reports whether the step only checks what came before it.
func (s Step) Expectation() bool { return strings.HasPrefix(string(s.Verb), "expect ") }

// Content is the bytes that the step's text stands for: the text as a line.
func (s Step) Content() string {
	content := strings.Repeat(".", min(max(s.Filler, 0), maxNumber)) + s.Text
	if s.NoNewline || s.Text == "" || strings.HasSuffix(s.Text, "\n") {
		return content
	}
	return content + "\n"
}

// Absolute is a scenario's path in the model.
func Absolute(name string) string { return path.Join(Project, name) }

// Relative is a path of the model as a scenario writes it.
func Relative(name string) string {
	if rest, ok := strings.CutPrefix(name, Project+"/"); ok {
		return rest
	}
	return ".." + strings.TrimPrefix(name, path.Dir(Project))
}
