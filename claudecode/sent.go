package claudecode

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/transcript"
)

// sentPrompt is a prompt with what its record says of where it was sent.
type sentPrompt struct {
	checkpoint.Prompt
	HookID string // what hooks are given as prompt_id; empty in old versions
	Cwd    string // the shell's folder, in the model's form
	// Queued marks a prompt that was typed ahead, and waited for the turn before it to end.
	Queued bool
	// Answered is when the output of a `!` command was recorded, or zero.
	Answered time.Time
}

// sent lists the prompts on every branch, in the order sent.
func (t *tree) sent() []sentPrompt {
	prompts := make([]sentPrompt, len(t.prompts))
	for i, prompt := range t.prompts {
		record := t.lines[t.places[i]].Record
		prompts[i] = sentPrompt{Prompt: prompt, HookID: record.PromptID, Queued: record.Source == "queued"}
		if prompt.Kind == checkpoint.Shell {
			prompts[i].Answered = t.answered(t.places[i])
		}
		if record.Cwd != "" {
			prompts[i].Cwd = pathname.From("", record.Cwd)
		}
	}
	return prompts
}

// Prompts lists those of a session, which is far quicker than opening it, and the prompt_id that hooks were given for each.
func (h Home) Prompts(ctx context.Context, id string) (prompts []checkpoint.Prompt, hookIDs []string, _ error) {
	path, err := h.find(".", id)
	if err != nil {
		return nil, nil, err
	} else if filepath.Base(path) != id+".jsonl" {
		return nil, nil, fmt.Errorf("%w %q", ErrNoSession, id)
	}
	file, err := transcript.Open(ctx, path, nil)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	for _, sent := range newTree(file.Lines).sent() {
		prompts, hookIDs = append(prompts, sent.Prompt), append(hookIDs, sent.HookID)
	}
	return prompts, hookIDs, nil
}

// answered is the time of the user record after some line, if that is a command's output.
func (t *tree) answered(place int) time.Time {
	rest := t.lines[place+1:]
	next := slices.IndexFunc(rest, func(l transcript.Line) bool { return l.Kind == transcript.User })
	if next < 0 || !strings.HasPrefix(rest[next].Record.Message.Value.Content.Text(), "<bash-std") {
		return time.Time{}
	}
	return rest[next].Record.Time()
}

// backupPaths is the path of each backup's file, in the model's form.
func (t *tree) backupPaths(transcriptPath string, backups []transcript.BackupRun) []string {
	paths, launched := make([]string, len(backups)), t.keyFolder(transcriptPath, backups)
	known := map[[2]string]string{} // a file has many backups
	for i, run := range backups {
		key := [2]string{run.MovedTo, run.Key}
		if known[key] == "" {
			known[key] = pathname.From(pathname.From("", cmp.Or(run.MovedTo, launched)), run.Key)
		}
		paths[i] = known[key]
	}
	return paths
}

// keyFolder is the folder that the keys of some backups start from until the
// session moves, in the model's form. It is empty if no record names a folder.
func (t *tree) keyFolder(transcriptPath string, backups []transcript.BackupRun) string {
	var entries []*transcript.Tracked
	for _, run := range backups {
		if run.MovedTo == "" {
			backup := transcript.Backup{Name: run.Name, RealParent: run.RealParent}
			entries = append(entries, &transcript.Tracked{Key: run.Key, Backup: backup})
		}
	}
	folder := launchFolder(t, entries, transcriptPath)
	if folder == "" {
		return ""
	}
	return pathname.From("", folder)
}
