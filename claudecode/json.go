package claudecode

import (
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/wire"
)

// SessionJSON is the `session` of the CLI's documents.
type SessionJSON struct {
	ID          string  `json:"id"`
	Path        string  `json:"path"`
	Folder      string  `json:"folder"`
	Version     string  `json:"version"`
	Process     Process `json:"process"`
	BackupsGone bool    `json:"backups_gone"`
}

// JSON is what the session marshals as.
func (s Session) JSON() SessionJSON {
	return SessionJSON{ID: s.ID, Path: s.Path, Folder: pathname.Display(s.Folder), Version: s.State.Rules().Version, Process: s.Process, BackupsGone: s.BackupsGone}
}

func (s Session) MarshalJSON() ([]byte, error) { return wire.Marshal(s.JSON()) }
