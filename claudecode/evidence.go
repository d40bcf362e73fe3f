package claudecode

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/coverage"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/scan"
	"github.com/prewind/prewind/internal/transcript"
)

// Timeline gathers the evidence of what the session did to its files: tool calls,
// backups, file dates, git and the floor. The warnings name evidence that could
// not be had.
func (s *Session) Timeline(ctx context.Context) (_ coverage.Timeline, warnings []string, err error) {
	home, _ := os.UserHomeDir() // without it, `~` is opaque
	evidence := coverage.Evidence{State: s.State, Folder: s.Folder, Backups: pathname.From("", s.backups), Born: map[string]time.Time{}}
	if home != "" {
		evidence.Home = pathname.From("", home)
	}
	if len(s.tree.prompts) == 0 {
		return coverage.Infer(evidence), nil, nil
	}
	if evidence.Acts, err = s.acts(ctx); err != nil {
		return coverage.Timeline{}, nil, err
	}
	if slices.ContainsFunc(s.tree.prompts, func(p checkpoint.Prompt) bool { return p.Time.IsZero() }) {
		warnings = append(warnings, s.Path+": some prompts have no RFC 3339 timestamp, so changes may be put down to the wrong prompt")
	}
	paths, destinations := evidence.Named()
	for real := range s.State.Disk().All() {
		paths = append(paths, real)
	}
	saved, err := s.savedStates(ctx)
	if err != nil {
		warnings = append(warnings, "could not read the floor: "+err.Error())
	}
	for _, state := range saved {
		listed, _ := s.floor.Paths(state) // a state that cannot be read describes nothing
		paths = append(paths, listed...)
	}
	start := s.tree.prompts[0].Time
	paths = append(paths, recent(ctx, s.Folder, start, destinations)...)
	slices.Sort(paths)
	paths = slices.DeleteFunc(slices.Compact(paths), func(name string) bool {
		return pathname.Within(name, s.Folder) || host.Lstat(name).Kind == checkpoint.Special
	})

	if evidence.Git, evidence.Paths, err = gitfloor.Facts(ctx, s.Folder, paths, start); err != nil {
		warnings = append(warnings, "could not ask git what it holds: "+err.Error())
	}
	edited := map[string]bool{}
	for _, act := range evidence.Acts {
		edited[act.Path] = true
	}
	evidence.Paths = slices.DeleteFunc(evidence.Paths, func(name string) bool {
		return evidence.Ignored[name] && scan.LooksLikeOutput(name, false) && !edited[name]
	})
	if evidence.Floors, err = s.floor.Describe(ctx, saved, evidence.Paths); err != nil {
		warnings = append(warnings, "could not read the floor: "+err.Error())
	}
	evidence.Present = host.Disk(evidence.Paths)
	for _, name := range evidence.Paths {
		if born, ok := host.Born(name); ok {
			evidence.Born[name] = born
		}
	}
	return coverage.Infer(evidence), warnings, ctx.Err()
}

// recent lists the files in a folder that were written after a time, and all that
// lies at some destinations, since what is moved keeps its date.
func recent(ctx context.Context, folder string, since time.Time, destinations []string) (names []string) {
	var mutex sync.Mutex
	arrived := map[string]bool{}
	for _, name := range destinations {
		arrived[name] = name != folder
	}
	// A folder that cannot be read shows no changes.
	_ = host.Walk(ctx, folder, func(name string, entry fs.DirEntry) bool {
		mutex.Lock()
		wanted := arrived[path.Dir(name)]
		if wanted && entry.IsDir() {
			arrived[name] = true
		}
		mutex.Unlock()
		if entry.Name() == ".git" || entry.IsDir() {
			return entry.Name() != ".git" && !scan.LooksLikeOutput(name, true)
		}
		if info, err := entry.Info(); wanted || err == nil && info.ModTime().After(since) {
			mutex.Lock()
			names = append(names, name)
			mutex.Unlock()
		}
		return false
	})
	return names
}

var changingTools = append([]string{"Bash", "PowerShell"}, transcript.EditTools...)

// acts reads every call that could change a file, in the transcript and its subagents.
func (s *Session) acts(ctx context.Context) (acts []coverage.Act, err error) {
	diffs := map[coverage.Cause][]transcript.FileDiff{}
	read := func(file *transcript.File) error {
		return file.EachCall(ctx, 0, len(file.Lines), changingTools, nil, func(call transcript.Call) {
			act := s.actOf(call)
			if acts = append(acts, act); call.Result.Diff != nil {
				diffs[act.Cause] = call.Result.Diff.Files
			}
		})
	}
	file, err := transcript.Reopen(s.Path, s.tree.lines)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if err := cmp.Or(read(file), s.eachSubagent(ctx, time.Time{}, read)); err != nil {
		return nil, err
	}
	for i, prompt := range s.tree.prompts {
		if prompt.Kind == checkpoint.Shell {
			cause := coverage.Cause{Prompt: prompt.Number, By: coverage.User, Tool: "Bash", Command: prompt.Text, Time: prompt.Time.Add(-time.Nanosecond)}
			// The transcript does not say whether it succeeded, or how long it took.
			acts = append(acts, coverage.Act{Cause: cause, End: prompt.Time.Add(time.Second), Failed: true, Folder: pathname.From("", s.tree.lines[s.tree.places[i]].Record.Cwd)})
		}
	}
	slices.SortStableFunc(acts, func(a, b coverage.Act) int { return a.Time.Compare(b.Time) })
	undoDiffs(acts, diffs)
	return acts, nil
}

// undoDiffs works back from the present through the diffs that Claude Code took of
// commands, to learn what their files held before. It goes as far as each fits.
func undoDiffs(acts []coverage.Act, diffs map[coverage.Cause][]transcript.FileDiff) {
	texts := map[string]*string{}
	for i, act := range slices.Backward(acts) {
		texts[act.Path] = nil
		for _, diff := range diffs[act.Cause] {
			name := pathname.From(act.Folder, diff.Path)
			after, seen := texts[name]
			if diff.Deleted {
				after = new("")
			} else if !seen {
				if data, err := host.ReadFile(host.Native(name), MaxText); err == nil {
					after = new(string(data))
				}
			}
			if texts[name] = diff.Undo(after); texts[name] != nil {
				if acts[i].Before == nil {
					acts[i].Before = map[string][]checkpoint.Content{}
				}
				acts[i].Before[name] = variants(*texts[name])
			}
		}
	}
}

// variants are the contents that a text in the transcript may stand for, since
// the tools hide a file's line ends and byte-order mark.
func variants(text string) []checkpoint.Content {
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	return []checkpoint.Content{checkpoint.Text(text), checkpoint.Text(crlf), checkpoint.Text("\ufeff" + text), checkpoint.Text("\ufeff" + crlf)}
}

func (s *Session) actOf(call transcript.Call) coverage.Act {
	act := coverage.Act{Cause: coverage.Cause{Prompt: s.tree.turnAt(call.Start), By: coverage.Claude, Tool: call.Tool, Agent: call.Agent, Time: call.Start},
		End: cmp.Or(call.End, call.Start).Add(time.Millisecond), Failed: call.Failed || call.End.IsZero(), Folder: pathname.From("", cmp.Or(call.Cwd, s.Folder))}
	if call.Agent != "" {
		act.By = coverage.Subagent
	}
	if !slices.Contains(transcript.EditTools, call.Tool) {
		act.Command = call.Input.Command
		if diff := call.Result.Diff; diff != nil {
			for _, name := range diff.Changed {
				act.Changed = append(act.Changed, pathname.From(act.Folder, name))
			}
			for _, name := range diff.Created {
				act.Added = append(act.Added, pathname.From(act.Folder, name))
			}
		}
		return act
	}
	act.Path, act.Created = pathname.From(act.Folder, call.Path()), call.Result.Type == "create"
	if text := call.Result.Original; text != nil && !act.Created {
		act.Before = map[string][]checkpoint.Content{act.Path: variants(*text)}
	}
	if call.Tool == "Write" && call.Wrote(nil) != nil {
		act.After = checkpoint.Text(*call.Wrote(nil))
	}
	return act
}
