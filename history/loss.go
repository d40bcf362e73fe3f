package history

import "time"

// Loss is the last content that a file had before something took it away, and that
// neither the working tree nor a branch has now. An ordinary edit is no loss.
type Loss struct {
	// Version is what was lost. If Gone is set, it is at best a Fragment of that.
	Version
	// Gone is set if no source has all of it.
	Gone bool
	// Certain is set if nothing unseen could have come between this content and its loss. Otherwise it is
	// the last on record, and an edit may have followed. A pause of under five minutes in a turn is taken to hide none.
	Certain bool
	How     How
	// By is what took it, and At when.
	By Cause
	At time.Time
	// Newer is set if the file has been worked on since, so that putting this back would replace that. Going back to what git already had is no work.
	Newer bool
}

// Command is the one that gets the loss back, or shows what is left of it. It is empty if nothing is.
func (l Loss) Command() string {
	switch {
	case l.ID == "":
		return ""
	case l.Fragment:
		return "prewind show " + l.Name()
	}
	return "prewind recover " + l.Name()
}

// How is a way to lose work.
type How string

// The ways.
const (
	Deleted     How = "deleted"
	Reset       How = "reset" // git put its own version in place
	Overwritten How = "overwritten"
	Rewound     How = "rewound"
	// Dropped is for what git had in a commit or a stash that no branch leads to.
	Dropped How = "dropped"
)

// Note is something that a command did, which no file's history shows.
type Note struct {
	// Text is empty for a command of which it cannot be told what it changes.
	Text  string `json:"text"`
	Cause Cause  `json:"cause"`
	// Removed is a path under which it may have removed files of which there is no record.
	Removed string `json:"-"`
}
