package coverage

import (
	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/wire"
	"github.com/prewind/prewind/restore"
)

// ReportJSON is a Report as `prewind coverage --json` has it.
type ReportJSON struct {
	Paths  []Verdict         `json:"paths"`
	Notes  []history.Note    `json:"notes"`
	Opaque int               `json:"opaque_commands"`
	Status restore.Status    `json:"status"`
	Doubts []string          `json:"doubts"`
	Prompt checkpoint.Prompt `json:"prompt"`
}

// JSON is what the report marshals as.
func (r Report) JSON() ReportJSON {
	return ReportJSON{Paths: r.Verdicts, Notes: r.Notes, Opaque: r.Opaque, Status: r.Plan.Status, Doubts: r.Plan.Doubts, Prompt: r.Plan.Prompt}
}

func (r Report) MarshalJSON() ([]byte, error) { return wire.Marshal(r.JSON()) }

// MarshalJSON gives the path in the form of the system that it came from.
func (v Verdict) MarshalJSON() ([]byte, error) {
	type fields Verdict
	v.Path = pathname.Display(v.Path)
	return wire.Marshal(fields(v))
}
