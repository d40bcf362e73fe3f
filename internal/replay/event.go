package replay

import (
	"cmp"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/shell"
)

// event is one thing that is known of a path at one time: a step, or else a sighting or a clue.
type event struct {
	at int64 // in nanoseconds since 1970
	// order tells apart the events of one instant. Those of an act are numbered as they happened.
	order int

	step     *step
	sighting *Sighting
	clue     *clue
}

func inOrder(a, b event) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.order, b.order)) }

// step is something that an act may have done to a file.
type step struct {
	kind  stepKind
	cause *history.Cause
	act   *Act // nil for what git's reflog alone shows
	// sure is set if it happened just so. Otherwise the file may have stayed as it was.
	sure bool
	// doubtful is set if it more likely did not happen.
	doubtful bool
	// changed is set if the file is known to have come out different.
	changed bool
	// makes is set if it makes the file, should that be missing.
	makes bool
	// inPlace is set if the file stays the same one, and so keeps its time of birth.
	inPlace bool
	// byGit is set if git put its own version in place, and moved if the file went to another path.
	byGit, moved bool
	// swept is set if the act does not name the file, but may have reached it among many.
	swept bool
	// linked is set if the path became a symlink.
	linked bool

	file     history.File // of a set
	text     string
	edit     Replacement
	transfer *transfer
	// hunks, if set, gives the diff that Claude Code took of it, whatever its kind.
	hunks            func() []Hunk
	created, deleted bool
	// listed marks the step that stands for all that a command did, by Claude Code's own list.
	listed bool
	// timed is set if the command's text does not name the change, which only happened while it ran.
	timed bool
}

// transfer is a content that went from one place to another. Each side tells the other what it has worked out.
type transfer struct {
	source, result finding
	// sure is set if it happened.
	sure bool
}

// finding is what one side of a transfer knows.
type finding struct {
	*value
	certain bool
}

type stepKind uint8

const (
	unknownStep stepKind = iota // the file may hold anything afterwards
	setStep                     // it holds some file, or is absent
	toolStep                    // an edit tool did what its act records
	appendStep
	substituteStep
	transferStep // it holds what another path held, or this one earlier
)

// clue is something less than a sighting. Its text is read only if the sightings leave a doubt.
type clue struct {
	kind clueKind
	// entire is set for a printedClue if all of the file was printed.
	entire bool
	// presumed marks the suggestion that a file was absent since git did not have it.
	presumed bool
	// record has the text of a readClue, a beforeClue or a printedClue.
	record Record
	// act is set for a beforeClue and a stagedClue, glimpse for a glimpseClue, and transfer for a takenClue.
	act      *Act
	glimpse  *Glimpse
	transfer *transfer
	*subject
}

// subject is the file that a clue suggests, or says that the path differed from.
type subject struct {
	file   history.File
	source history.Source
}

func suggestion(file history.File, source history.Source) *clue {
	return &clue{kind: suggestionClue, subject: &subject{file, source}}
}

func differsFrom(file history.File) *clue {
	return &clue{kind: differsClue, subject: &subject{file: file}}
}

type clueKind uint8

const (
	existsClue  clueKind = iota
	differsClue          // from the clue's file
	suggestionClue
	readClue   // the act's result has all of the text, or some lines
	beforeClue // the act's result may have the text that it edited
	printedClue
	glimpseClue
	stagedClue // git was given the file, and may still have that blob
	takenClue  // the file was copied or moved from here
)

// sweep is what an act may have done, or shown, to any of many paths. It becomes events only for those that are asked about.
type sweep struct {
	*command
	order int
	// change is nil for what the command printed.
	change *shell.Change
	// except are the paths that have steps of their own for the change.
	except map[string]bool
}
