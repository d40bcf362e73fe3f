package checkpoint

import (
	"cmp"
	"path"
	"slices"
)

// reload is the process that resuming the transcript starts.
func (s session) reload(rules Rules) process { return s.reloadFirst(s.checkpoints.Len(), rules) }

// reloadFirst is reload at a time when only some of the checkpoints had been made.
func (s session) reloadFirst(count int, rules Rules) process {
	onBranch := make(map[string]bool, s.prompts.Len())
	for _, number := range s.saved.numbers() {
		onBranch[s.prompt(number).ID] = true
	}
	r := reloading{loaded: make([]Checkpoint, 0, count)}
	for i, c := range s.checkpoints.All() {
		if i >= count {
			break
		} else if !onBranch[c.prompt] {
			r.passed = append(r.passed, c)
			continue
		}
		r.cross(c, rules.KeepsAbandonedFirstBackups)
		// A skill has a conversation of its own, so its edits are off the branch too.
		if len(c.bySkill) > 0 {
			r.passed = []Checkpoint{c}
			c = newCheckpoint(c.prompt, slices.DeleteFunc(slices.Clone(c.entries), func(e *Entry) bool { return slices.Contains(c.bySkill, e.Path) }))
		}
		r.loaded = append(r.loaded, c)
	}
	r.cross(Checkpoint{}, rules.KeepsAbandonedFirstBackups)
	if len(r.bridges) > 0 && r.twoNames() {
		r.dropBridges()
	}
	r.orderTracked()
	if rules.CapsOnResume {
		r.loaded = r.loaded[max(len(r.loaded)-max(rules.Cap, 0), 0):]
	}
	return process{shown: s.saved, context: s.saved, checkpoints: r.loaded, dropped: droppedFrom(r.loaded)}
}

// droppedFrom finds the paths that some checkpoint has and the newest does not.
func droppedFrom(checkpoints []Checkpoint) (dropped []*Entry) {
	if len(checkpoints) == 0 {
		return nil
	}
	later := checkpoints[len(checkpoints)-1].entries
	seen := make(map[string]bool, len(later))
	for _, entry := range later {
		seen[entry.Path] = true
	}
	for _, c := range slices.Backward(checkpoints) {
		for i, entry := range slices.Backward(c.entries) {
			if shared := i < len(later) && later[i] == entry; !shared && !seen[entry.Path] {
				dropped, seen[entry.Path] = append(dropped, entry), true
			}
		}
		later = c.entries
	}
	slices.Reverse(dropped)
	return dropped
}

// reloading is a transcript's checkpoints, read up to some point.
type reloading struct {
	loaded  []Checkpoint
	passed  []Checkpoint // off the branch, since the last that was loaded
	skipped bool         // whether anything was ever passed
	// bridges are the places in loaded of the checkpoints that Claude Code makes
	// up to hold first backups from off the branch. They belong to no prompt,
	// but count towards the cap.
	bridges []int
}

// cross deals with the first backups that were passed on the way to the next
// checkpoint on the branch. If that goes on to track all of their paths, they get
// a bridge. If it does not, they are forgotten, and so are all earlier bridges.
func (r *reloading) cross(next Checkpoint, bridging bool) {
	passed := r.passed
	r.skipped = r.skipped || len(passed) > 0
	if r.passed = nil; !bridging || len(passed) == 0 || len(r.loaded) == 0 {
		return
	}
	last := r.loaded[len(r.loaded)-1]
	known, carried := map[string]bool{}, map[string]bool{}
	for _, entry := range last.entries {
		known[entry.Path] = true
	}
	for _, entry := range next.entries {
		carried[entry.Path] = true
	}
	entries := slices.Clip(last.entries)
	for _, c := range passed {
		for _, first := range c.entries {
			if first.Version != 1 || known[first.Path] {
				continue
			}
			if !carried[first.Path] || next.firstEdits(first) {
				r.dropBridges()
				return
			}
			entries, known[first.Path] = append(entries, first), true
		}
	}
	if len(entries) > len(last.entries) {
		r.bridges, r.loaded = append(r.bridges, len(r.loaded)), append(r.loaded, newCheckpoint("after-"+last.prompt, entries))
	}
}

// orderTracked puts the newest checkpoint's paths in the order that loading met
// them, which is the order that a restore then takes them in.
func (r *reloading) orderTracked() {
	if !r.skipped || len(r.loaded) == 0 {
		return
	}
	ranks := map[string]int{}
	for _, c := range r.loaded {
		for _, entry := range c.entries {
			ranks[entry.Path] = cmp.Or(ranks[entry.Path], len(ranks)+1)
		}
	}
	newest := &r.loaded[len(r.loaded)-1]
	newest.entries = slices.SortedFunc(slices.Values(newest.entries), func(a, b *Entry) int { return ranks[a.Path] - ranks[b.Path] })
}

func (r *reloading) dropBridges() {
	for _, at := range slices.Backward(r.bridges) {
		r.loaded = slices.Delete(r.loaded, at, at+1)
	}
	r.bridges = nil
}

// twoNames reports whether one file is tracked under two paths.
func (r *reloading) twoNames() bool {
	names := map[[2]string]string{} // by real folder and file name
	for _, c := range r.loaded {
		for _, entry := range c.entries {
			real := [2]string{entry.RealParent, path.Base(entry.Path)}
			if other, ok := names[real]; ok && other != entry.Path && entry.RealParent != "" {
				return true
			}
			names[real] = entry.Path
		}
	}
	return false
}

// firstEdits reports whether a path was tracked anew in the checkpoint's turn,
// having been forgotten since it got some other first backup.
func (c Checkpoint) firstEdits(earlier *Entry) bool {
	return slices.ContainsFunc(c.entries, func(e *Entry) bool {
		return e.Path == earlier.Path && e.Version == 1 && (e.Backup == "" || e.Backup != earlier.Backup)
	})
}
