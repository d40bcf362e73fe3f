package restore

import (
	"fmt"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/wire"
)

// PlanJSON is a Plan as `prewind predict --json` has it.
type PlanJSON struct {
	Status         Status            `json:"status"`
	Rule           Rule              `json:"rule,omitempty"`
	Reason         string            `json:"reason,omitempty"`
	Offered        bool              `json:"offered"`
	Message        string            `json:"message"`
	Files          []FileJSON        `json:"files"`
	PermissionMode string            `json:"permission_mode,omitempty"`
	Doubts         []string          `json:"doubts"`
	Prompt         checkpoint.Prompt `json:"prompt"`
}

// JSON is what the plan marshals as.
func (p Plan) JSON() PlanJSON {
	plan := PlanJSON{Status: p.Status, Rule: p.Rule, Reason: p.Reason, Offered: p.Offered(), Message: p.Message(),
		PermissionMode: p.PermissionMode, Doubts: p.Doubts, Prompt: p.Prompt}
	for _, file := range p.Files {
		plan.Files = append(plan.Files, file.JSON())
	}
	return plan
}

// FileJSON is one of a PlanJSON's files. Only the CLI fills in Diff.
type FileJSON struct {
	Path      string `json:"path"`
	Action    Effect `json:"action"`
	SHA256    string `json:"sha256,omitempty"`
	Mode      string `json:"mode,omitempty"`
	Rule      Rule   `json:"rule"`
	Reason    string `json:"reason"`
	Destroys  bool   `json:"destroys"`
	Previewed bool   `json:"previewed"`
	Diff      string `json:"diff,omitempty"`
}

// JSON is what the file marshals as.
func (f File) JSON() FileJSON {
	file := FileJSON{Path: pathname.Display(f.Path), Action: f.Effect, Rule: f.Rule, Reason: f.Reason, Destroys: f.Destroys, Previewed: f.Previewed}
	if f.Effect == Write && f.Wanted.Content.Known() {
		file.SHA256 = f.Wanted.Content.String()
	}
	if file.SHA256 != "" && f.Wanted.Mode != 0 { // a transcript alone has no modes
		file.Mode = fmt.Sprintf("%o", f.Wanted.Mode)
	}
	return file
}

// RowJSON is a Row as `prewind list --json` has it.
type RowJSON struct {
	checkpoint.Prompt
	InMenu     bool     `json:"in_menu"`
	Restorable bool     `json:"restorable"`
	Offered    bool     `json:"offered"`
	Label      string   `json:"label"`
	Changed    []string `json:"changed"`
	Rule       Rule     `json:"rule,omitempty"`
	Reason     string   `json:"reason,omitempty"`
}

// JSON is what the row marshals as.
func (r Row) JSON() RowJSON {
	return RowJSON{Prompt: r.Prompt, InMenu: r.Shown, Restorable: r.Rule == "", Offered: r.Offered(), Label: r.Label(),
		Changed: pathname.RelativeAll("", r.Changed), Rule: r.Rule, Reason: r.Reason}
}

func (p Plan) MarshalJSON() ([]byte, error) { return wire.Marshal(p.JSON()) }
func (f File) MarshalJSON() ([]byte, error) { return wire.Marshal(f.JSON()) }
func (r Row) MarshalJSON() ([]byte, error)  { return wire.Marshal(r.JSON()) }
