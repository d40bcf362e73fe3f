package recovery

import (
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/pathname"
)

// A path or a command may have any bytes in it.
var lenient = jsontext.AllowInvalidUTF8(true)

type versionJSON struct {
	ID       string         `json:"id,omitempty"`
	Path     string         `json:"path"`
	SHA256   string         `json:"sha256,omitempty"`
	Size     *int64         `json:"size,omitempty"`
	Exact    bool           `json:"exact"`
	Reason   string         `json:"reason,omitempty"`
	Fragment bool           `json:"fragment,omitzero"`
	Symlink  bool           `json:"symlink,omitzero"`
	Present  bool           `json:"present,omitzero"`
	Time     time.Time      `json:"time,omitzero"`
	Source   history.Source `json:"source,omitempty"`
	Commit   string         `json:"commit,omitempty"`
	Keeper   history.Keeper `json:"keeper,omitempty"`
	Cause    history.Cause  `json:"cause,omitzero"`
}

func describe(e Entry) versionJSON {
	v := versionJSON{ID: e.Name(), Path: pathname.Display(e.Path), SHA256: e.SHA256, Exact: e.Exact, Reason: e.Doubt, Fragment: e.Fragment,
		Symlink: e.Kind == checkpoint.Symlink, Present: e.Present, Time: e.Time, Source: e.From, Cause: e.Cause}
	if e.ID != "" && e.Size >= 0 {
		v.Size = &e.Size
	}
	if e.Git != nil {
		v.Commit, v.Keeper = e.Git.Commit, e.Git.Keeper
	}
	return v
}

// MarshalJSON gives one of the versions of `prewind log --json`.
func (e Entry) MarshalJSON() ([]byte, error) { return json.Marshal(describe(e), lenient) }

// MarshalJSON gives the document of `prewind log --json`.
func (l Listing) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Versions []Entry  `json:"versions"`
		Warnings []string `json:"warnings"`
	}{l.Entries, l.Warnings}, lenient)
}

type lossJSON struct {
	versionJSON
	How     history.How   `json:"how"`
	LostAt  time.Time     `json:"lost_at"`
	LostTo  history.Cause `json:"lost_to"`
	Gone    bool          `json:"gone"`
	Newer   bool          `json:"newer_work"`
	Command string        `json:"command,omitempty"`
}

// MarshalJSON gives the document of `prewind lost --json`.
func (l Losses) MarshalJSON() ([]byte, error) {
	var document struct {
		Lost      []lossJSON     `json:"lost"`
		Orphans   []Entry        `json:"nameless"`
		Removals  []history.Note `json:"unrecorded"`
		Unknown   []problemJSON  `json:"unknown_paths"`
		GitFailed bool           `json:"git_failed"`
		Warnings  []string       `json:"warnings"`
	}
	for _, loss := range l.Files {
		version := describe(EntryOf(loss.Version))
		gone := loss.Gone && !l.GitFailed
		document.Lost = append(document.Lost, lossJSON{version, loss.How, loss.At, loss.By, gone, loss.Newer, Command(loss)})
	}
	for _, orphan := range l.Orphans {
		document.Orphans = append(document.Orphans, EntryOf(orphan))
	}
	document.Removals, document.Unknown = l.Removals, describeProblems(l.Unknown)
	document.GitFailed, document.Warnings = l.GitFailed, l.Warnings
	return json.Marshal(document, lenient)
}

type filePatchJSON struct {
	Path   string          `json:"path"`
	Before string          `json:"before,omitempty"`
	After  string          `json:"after,omitempty"`
	Exact  bool            `json:"exact"`
	Causes []history.Cause `json:"causes"`
	Patch  string          `json:"patch"`
}

type problemJSON struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

func describeProblems(problems []history.Problem) (described []problemJSON) {
	for _, problem := range problems {
		described = append(described, problemJSON{pathname.Display(problem.Path), problem.Reason})
	}
	return described
}

// MarshalJSON gives the document of `prewind diff --json`.
func (p Patch) MarshalJSON() ([]byte, error) {
	var document struct {
		Files    []filePatchJSON `json:"files"`
		Problems []problemJSON   `json:"left_out"`
	}
	for _, f := range p.Files {
		document.Files = append(document.Files, filePatchJSON{pathname.Display(f.Path), f.Before.Name(), f.After.Name(), f.Exact(), f.Causes, f.Text})
	}
	document.Problems = describeProblems(p.Problems)
	return json.Marshal(document, lenient)
}
