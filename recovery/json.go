package recovery

import (
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/wire"
)

// JSON is what the entry marshals as. It reads nothing.
func (e Entry) JSON() history.VersionJSON {
	version := detached(e.Version).JSON()
	version.SHA256, version.Present = e.SHA256, e.Present
	return version
}

// ListingJSON is the document of `prewind log --json`.
type ListingJSON struct {
	Versions []history.VersionJSON `json:"versions"`
	Warnings []string              `json:"warnings"`
}

// JSON is what the listing marshals as.
func (l Listing) JSON() ListingJSON {
	listing := ListingJSON{Versions: make([]history.VersionJSON, len(l.Entries)), Warnings: l.Warnings}
	for i, entry := range l.Entries {
		listing.Versions[i] = entry.JSON()
	}
	return listing
}

// LossesJSON is the document of `prewind lost --json`.
type LossesJSON struct {
	Lost      []history.LossJSON    `json:"lost"`
	Orphans   []history.VersionJSON `json:"nameless"`
	Removals  []history.Note        `json:"unrecorded"`
	Unknown   []history.Problem     `json:"unknown_paths"`
	GitFailed bool                  `json:"git_failed"`
	Warnings  []string              `json:"warnings"`
}

// JSON is what the losses marshal as.
func (l Losses) JSON() LossesJSON {
	losses := LossesJSON{Removals: l.Removals, Unknown: l.Unknown, GitFailed: l.GitFailed, Warnings: l.Warnings}
	for _, loss := range l.Files {
		loss.Gone = loss.Gone && !l.GitFailed
		losses.Lost = append(losses.Lost, loss.JSON())
	}
	for _, orphan := range l.Orphans {
		losses.Orphans = append(losses.Orphans, orphan.JSON())
	}
	return losses
}

// FilePatchJSON is one of the files of `prewind diff --json`. Before and After are the names of versions.
type FilePatchJSON struct {
	Path   string `json:"path"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	Exact  bool   `json:"exact"`
	// Certain is set if the evidence also proves that the file held them just as the turn began and ended.
	Certain bool            `json:"certain"`
	Causes  []history.Cause `json:"causes"`
	Patch   string          `json:"patch"`
}

// JSON is what the file's patch marshals as.
func (f FilePatch) JSON() FilePatchJSON {
	return FilePatchJSON{Path: pathname.Display(f.Path), Before: f.Before.Name(), After: f.After.Name(),
		Exact: f.Exact(), Certain: f.Before.Certain && f.After.Certain, Causes: f.Causes, Patch: f.Text}
}

func (e Entry) MarshalJSON() ([]byte, error)     { return wire.Marshal(e.JSON()) }
func (l Listing) MarshalJSON() ([]byte, error)   { return wire.Marshal(l.JSON()) }
func (l Losses) MarshalJSON() ([]byte, error)    { return wire.Marshal(l.JSON()) }
func (f FilePatch) MarshalJSON() ([]byte, error) { return wire.Marshal(f.JSON()) }

func (p Patch) MarshalJSON() ([]byte, error) {
	type fields Patch
	return wire.Marshal(fields(p))
}

func (p Plan) MarshalJSON() ([]byte, error) {
	type fields Plan
	return wire.Marshal(fields(p))
}

func (u Undo) MarshalJSON() ([]byte, error) {
	type fields Undo
	return wire.Marshal(fields(u))
}
