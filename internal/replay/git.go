package replay

import (
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/shell"
)

// repository is a Repo, with its reflog tied to the commands that wrote it.
type repository struct {
	*Repo
	// moves has an entry for each of Heads.
	moves []move
	moved map[string]bool
	// stages are the sweeps that gave files to the index, in order.
	stages []sweep
	// statuses are those from the starts of sessions.
	statuses []timedStatus
}

// move is when a Head came about, and by which command if any is known.
type move struct {
	at int64
	by *command
}

// Verb is the first word of a reflog's entry.
func (h Head) Verb() string {
	verb, _, _ := strings.Cut(h.Action, ":")
	verb, _, _ = strings.Cut(verb, " ")
	return verb
}

// matchHeads finds the command behind each entry of the reflog, whose own times are only to the second.
func (r *replay) matchHeads() {
	for _, repo := range r.repos {
		repo.moves, repo.moved = make([]move, len(repo.Heads)), setOf(repo.Moved)
		next := 0 // the first command that may still be behind one
		for i := 1; i < len(repo.Heads); i++ {
			from := repo.Heads[i].At.UnixNano()
			to := from + int64(time.Second)
			m := move{at: to - 1}
			first := sort.Search(len(r.commands), func(j int) bool { return r.commands[j].End.UnixNano() >= from })
			best := 0
			for j := max(first, next); j < len(r.commands) && r.commands[j].Time.UnixNano() < to; j++ {
				if fit := r.commands[j].fit(repo, repo.Heads[i]); fit > best {
					best, next, m = fit, j, move{r.commands[j].End.UnixNano(), r.commands[j]}
				}
			}
			if m.by != nil {
				m.by.heads++
			}
			m.at = max(m.at, repo.moves[i-1].at)
			repo.moves[i] = m
		}
	}
}

// fit says how well a command accounts for an entry of the reflog, from 0 for not at all.
func (c *command) fit(repo *repository, head Head) (best int) {
	verb, writers := head.Verb(), 0
	_, subject, _ := strings.Cut(head.Action, ": ")
	for _, line := range c.effects.Git {
		fit := 0
		switch own, arguments, _ := strings.Cut(line, " "); {
		case own == "commit" && verb == own:
			fit = 2
			if strings.Contains(c.Command, subject) {
				fit = 3
			}
		case verb == "reset" && (own == "reset" || own == "stash" && !strings.HasPrefix(arguments, "drop")):
			// It says where to, which is HEAD if the command does not.
			target := strings.TrimPrefix(subject, "moving to ")
			named := slices.DeleteFunc(strings.Fields(arguments), func(word string) bool { return word[0] == '-' || own == "stash" })
			if slices.Contains(named, target) || len(named) == 0 && target == "HEAD" {
				fit = 3
			}
		case own == verb || own == "switch" && verb == "checkout" || verb == "":
			fit, writers = 2, writers+len(repo.Heads) // such as a rebase, which makes any number
		}
		if fit > 0 {
			best, writers = max(best, fit), writers+1
		}
	}
	switch {
	case c.heads < writers:
		return best
	case c.opaque() && c.repo == repo:
		return 1
	}
	return 0
}

// headAt is the place in Heads of the commit that was checked out at some time.
func (repo *repository) headAt(at int64) int {
	return max(sort.Search(len(repo.moves), func(i int) bool { return i > 0 && repo.moves[i].at > at })-1, 0)
}

// committedAt is what git had at a path by the time that the replay has reached.
func (r *replay) committedAt(name string) history.File {
	if repo := r.repoOf(name); repo != nil && repo.Failure == nil {
		return repo.Committed(repo.headAt(r.now), name)
	}
	return history.File{}
}

func (r *replay) addGitSweep(c *command, change *shell.Change) {
	repo := r.repoOf(r.locate(change.Path.Root()))
	if repo == nil || repo.Failure != nil {
		if change.Source != 0 { // git puts files in place, but cannot be asked which
			r.mayReach(c, shell.Exactly(r.locate(change.Path.Root())), nil)
		}
		return
	}
	s := r.addPatternSweep(c, change)
	if change.Kind == shell.Preserve && change.In != shell.Stash && !c.Failed {
		repo.stages = append(repo.stages, s)
		c.orphaned = slices.ContainsFunc(repo.Orphans, func(orphan history.Copy) bool { return during(c.Act, orphan.At.UnixNano()) })
	}
}

// stagedBefore is the last sweep that gave a path to the index before another, unless HEAD has moved since.
func (repo *repository) stagedBefore(s sweep, name string) (sweep, bool) {
	since := repo.moves[repo.headAt(s.End.UnixNano()-1)].at
	end := sort.Search(len(repo.stages), func(i int) bool { return repo.stages[i].order >= s.order })
	for _, stage := range slices.Backward(repo.stages[:end]) {
		if stage.End.UnixNano() <= since {
			break
		} else if repo.takes(stage, name) {
			return stage, true
		}
	}
	return sweep{}, false
}

// takes reports whether a sweep gives a path to git.
func (repo *repository) takes(s sweep, name string) bool {
	if !s.change.Path.Covers(name, true) {
		return false
	} else if s.change.Files&shell.Ignored != 0 {
		return true
	} else if repo.Committed(repo.headAt(s.End.UnixNano()-1), name).HasContent() {
		return true
	}
	return s.change.Files&shell.Untracked != 0 && !repo.Ignored(name)
}

// isOfClass reports whether a path was of one of the classes of file that a sweep is for.
func (r *replay) isOfClass(s sweep, name string) bool {
	repo := r.repoOf(name)
	if repo == nil || repo.Failure != nil || repo != r.repoOf(s.change.Path.Root()) {
		return s.change.Files&shell.Nested != 0
	}
	switch {
	case repo.Committed(repo.headAt(s.End.UnixNano()-1), name).HasContent():
		return s.change.Files&shell.Tracked != 0
	case s.change.Files&shell.Tracked != 0 && r.mayBeStaged(s, name):
		return true
	case repo.Ignored(name):
		return s.change.Files&shell.Ignored != 0
	}
	return s.change.Files&shell.Untracked != 0
}

// mayBeStaged reports whether an earlier command gave a path to the index, if the file was there yet.
func (r *replay) mayBeStaged(s sweep, name string) (staged bool) {
	if repo := r.repoOf(name); repo != nil && repo.Failure == nil {
		_, staged = repo.stagedBefore(s, name)
	}
	return staged
}

// sweptByGit is what adding, stashing, resetting or checking out comes to for one path.
func (r *replay) sweptByGit(s sweep, name string) []event {
	repo := r.repoOf(name)
	if repo == nil || repo != r.repoOf(s.change.Path.Root()) {
		return nil
	}
	if s.change.Kind == shell.Preserve && s.change.In != shell.Stash {
		return r.staged(repo, s, name)
	}
	end := s.End.UnixNano()
	after := repo.Committed(repo.headAt(end), name)
	stage, isStaged := repo.stagedBefore(s, name)
	if !after.HasContent() && !r.isOfClass(s, name) {
		return nil
	}
	one := s.stepOf(s.change)
	one.kind, one.file, one.byGit, one.makes = setStep, after, true, after.HasContent()
	_, exact := s.change.Path.Literal()
	// A file that no commit has goes only if it was staged, and it may not have been there yet when others were.
	tracked := after.HasContent() || repo.Committed(repo.headAt(end-1), name).HasContent() || s.change.Source == shell.FromIndex
	one.sure = exact && tracked && !s.change.Guess && (s.ran(s.change) || s.heads > 0)
	var events []event
	switch {
	case s.change.In == shell.Stash && s.change.Kind == shell.Preserve:
		events = repo.stashed(s, name)
	case s.change.Source == shell.FromIndex && isStaged:
		one.kind, one.transfer = transferStep, &transfer{sure: one.sure}
		events = []event{{at: stage.End.UnixNano(), order: stage.order, clue: &clue{kind: takenClue, transfer: one.transfer}}}
	case s.change.Source == shell.FromIndex:
		one.sure = false // someone may have staged it unseen
	case !one.sure && s.heads == 0 && slices.ContainsFunc(s.effects.Git, func(line string) bool { return strings.HasPrefix(line, "reset") }):
		one.doubtful = true // the reflog would have it
	}
	return append(events, event{step: &one})
}

// staged is what a path held when it was added: what the next commit has, unless it was added again first.
func (r *replay) staged(repo *repository, s sweep, name string) []event {
	if s.Failed || !repo.takes(s, name) {
		return nil
	}
	var events []event
	if s.orphaned {
		events = []event{{clue: &clue{kind: stagedClue, act: s.Act}}}
	}
	end := s.End.UnixNano()
	next := repo.headAt(end-1) + 1
	until := r.Now.UnixNano()
	if next < len(repo.Heads) {
		until = repo.moves[next].at
	}
	first := sort.Search(len(repo.stages), func(i int) bool { return repo.stages[i].order > s.order })
	for _, later := range repo.stages[first:] {
		if later.End.UnixNano() > until {
			break
		} else if repo.takes(later, name) {
			return events
		}
	}
	switch {
	case next == len(repo.Heads):
		file := repo.Committed(next-1, name)
		for _, c := range repo.Copies[name] {
			if c.Keeper == history.Index {
				file = c.File
			}
		}
		return append(events, event{clue: suggestion(file, history.InGit)})
	case repo.Heads[next].Verb() != "commit":
		return events
	case repo.moves[next].by == s.command && !s.opaque():
		return append(events, event{sighting: &Sighting{File: repo.Committed(next, name), Source: history.InGit}})
	}
	return append(events, event{clue: suggestion(repo.Committed(next, name), history.InGit)})
}

// stashed suggests what git has of a path from the moment of a stash.
func (repo *repository) stashed(s sweep, name string) (events []event) {
	for _, c := range repo.Copies[name] {
		if c.Keeper != history.Branch && c.Commit != "" && sameSecond(s.Act, c.At) {
			events = append(events, event{clue: suggestion(c.File, history.InGit)})
		}
	}
	return events
}

func sameSecond(act *Act, at time.Time) bool {
	return act.Time.Unix() <= at.Unix() && at.Unix() <= act.End.Unix()
}

// gitEvents are what the reflog and the statuses say of a path, beyond what any command's text does.
func (r *replay) gitEvents(repo *repository, name string) (events []event) {
	for _, status := range repo.statuses {
		for _, e := range status.read().events(repo, name) {
			e.at = status.at
			events = append(events, e)
		}
	}
	for i := 1; i < len(repo.Heads) && repo.moved[name]; i++ {
		m, file := repo.moves[i], repo.Committed(i, name)
		e := event{at: m.at, order: r.order + i}
		switch verb := repo.Heads[i].Verb(); {
		case file.SameContent(repo.Committed(i-1, name)) || verb == "reset" && m.by != nil && !m.by.opaque():
			continue
		case verb == "commit" && m.by != nil && !m.by.opaque() && len(repo.stages) > 0:
			continue // the command that staged it says when it held that
		case verb == "commit":
			e.clue = suggestion(file, history.InGit)
		default:
			e.step = &step{kind: setStep, file: file, byGit: true, swept: true, makes: file.HasContent(), cause: new(r.causeOfMove(repo, i))}
			if m.by != nil {
				e.step.act = m.by.Act
			}
		}
		events = append(events, e)
	}
	return events
}

func (r *replay) causeOfMove(repo *repository, head int) history.Cause {
	m := repo.moves[head]
	if m.by != nil {
		return m.by.Cause
	}
	turn := r.turnAt(m.at)
	return history.Cause{Session: turn.Session, Prompt: turn.Prompt, By: history.Outside, Tool: history.Git, Command: repo.Heads[head].Action, Time: repo.Heads[head].At}
}

// first is what a path is presumed to have held before all else: what git had, or nothing.
func (r *replay) first(name string, events []event) *clue {
	repo := r.repoOf(name)
	if repo == nil || repo.Failure != nil || repo.Heads[0].Commit == "" {
		return nil
	}
	if file := repo.Committed(0, name); file.HasContent() {
		return suggestion(file, history.InGit)
	}
	// If the first that is heard of it is that it was removed, it may well have been there.
	at := slices.IndexFunc(events, func(e event) bool { return e.step != nil })
	removed := at >= 0 && events[at].step.kind == setStep && events[at].step.file.Kind == checkpoint.Absent
	if repo.Ignored(name) || removed && len(repo.Under(name)) == 0 {
		return nil
	}
	return &clue{kind: suggestionClue, subject: &subject{source: history.InGit}, presumed: true}
}
