package claudecode

import (
	"errors"
	"fmt"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/writer"
	"github.com/prewind/prewind/restore"
)

// Diffs says how each file that a plan of the session writes or deletes would change, by
// its path: a unified diff less the two lines that name the file, or why there is none.
func (s *Session) Diffs(plan restore.Plan) map[string]string {
	diffs, backups := map[string]string{}, map[string]string{}
	targets, _ := s.loaded.Targets(plan.Prompt.ID) // with no checkpoint, the plan has no files
	for _, target := range targets {
		backups[target.Path] = target.Backup
	}
	for _, file := range plan.Files {
		if !file.Changes() {
			continue
		}
		if !s.hasBoth(file, backups[file.Path]) {
			diffs[file.Path] = "no diff: those bytes cannot be read here\n"
			continue
		}
		var change history.Change
		if s.assumed != nil {
			change.From = s.assumed.files[file.Path]
		} else if s.shelf != nil {
			change.From, _ = writer.Read(file.Real) // then its diff fails
		}
		if file.Wanted.Kind != checkpoint.Absent {
			change.To = s.Backup(backups[file.Path])
		}
		diff, err := change.Diff()
		switch {
		case errors.Is(err, history.ErrBinary):
			diff.Hunks = fmt.Sprintf("binary: %d bytes become %d\n", change.From.Size, file.Wanted.Content.Size())
		case err != nil:
			diff.Hunks = "no diff: " + err.Error() + "\n"
		}
		if file.Now.Kind == checkpoint.File && file.Wanted.Kind == checkpoint.File && file.Now.Mode != file.Wanted.Mode {
			diff.Hunks = fmt.Sprintf("mode %o becomes %o\n", file.Now.Mode, file.Wanted.Mode) + diff.Hunks
		}
		diffs[file.Path] = diff.Hunks
	}
	return diffs
}

// hasBoth reports whether the two sides of a planned file are the ones that the session loaded. Those of a what-if may be only digests.
func (s *Session) hasBoth(file restore.File, backup string) bool {
	target, _ := s.loaded.Disk().Stat(file.Path) // where there is no way to the path, nothing is there
	own, _ := s.loaded.Disk().Lstat(file.Path)
	isLoaded := !target.Unknown && (target.Node.Holds(file.Now) || own.Node.Holds(file.Now))
	return isLoaded && s.loaded.Backup(backup).Holds(file.Wanted)
}
