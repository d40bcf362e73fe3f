package claudecode

import (
	"slices"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/transcript"
)

// tree is the main conversation of a transcript. Messages go by their index in
// lines, and -1 is none.
type tree struct {
	lines   []transcript.Line
	parent  []int32       // of each message
	owner   []int32       // the number of the nearest prompt at or above each message
	kept    map[int][]int // the messages that each compaction kept
	seen    map[transcript.Key]int32
	prompts []checkpoint.Prompt
	places  []int // of the prompts, in lines

	checkpointed map[transcript.Key]bool
	awaited      map[transcript.Key]int32 // for each parent that is not yet written, the message that named it
	numbers      map[string]int32         // of the prompts, by id
	previous     int32                    // the last message
}

func isMessage(line transcript.Line) bool { return line.Kind >= transcript.User && !line.Sidechain }

func newTree(lines []transcript.Line) *tree {
	t := &tree{kept: map[int][]int{}, seen: make(map[transcript.Key]int32, len(lines)), previous: -1}
	t.awaited = map[transcript.Key]int32{}
	t.checkpointed, t.numbers = map[transcript.Key]bool{}, map[string]int32{}
	return t.grown(lines)
}

// grown is the tree of some lines that start with its own. It takes over the tree's memory.
func (t *tree) grown(lines []transcript.Line) *tree {
	from := len(t.lines)
	for _, line := range lines[from:] {
		if line.Kind != transcript.Snapshot {
			continue
		}
		if at, ok := t.seen[line.ID]; ok && lines[at].Kind == transcript.User && !t.checkpointed[line.ID] && !isPrompt(lines[at].Record) {
			return newTree(lines) // a checkpoint has made a prompt of an earlier message
		}
		t.checkpointed[line.ID] = true
	}
	t.lines = lines
	t.parent, t.owner = append(t.parent, make([]int32, len(lines)-from)...), append(t.owner, make([]int32, len(lines)-from)...)
	for i := from; i < len(lines); i++ {
		if isMessage(lines[i]) {
			t.addMessage(i)
		}
	}
	return t
}

// addMessage looks up only earlier lines, so no links can form a cycle.
func (t *tree) addMessage(i int) {
	line := t.lines[i]
	parent, ok := t.seen[line.Parent]
	switch {
	case line.Kind == transcript.Boundary:
		parent = t.cross(i, t.previous)
	case line.Parent == 0:
		parent = -1
	case !ok:
		parent = t.previous // as Claude Code does when a parent was never written
		t.awaited[line.Parent] = int32(i)
	}
	t.parent[i] = parent
	if parent >= 0 {
		t.owner[i] = t.owner[parent]
	}
	if line.Kind == transcript.User && (t.checkpointed[line.ID] || isPrompt(line.Record)) {
		prompt := promptOf(line.Record)
		if t.numbers[prompt.ID] == 0 {
			prompt.Number, prompt.Parent = len(t.prompts)+1, int(t.owner[i])
			t.numbers[prompt.ID], t.prompts, t.places = int32(prompt.Number), append(t.prompts, prompt), append(t.places, i)
		}
		t.owner[i] = t.numbers[prompt.ID]
		t.adoptAnswers(i)
	}
	if line.Untracked && t.owner[i] > 0 {
		t.prompts[t.owner[i]-1].Untracked = true
	}
	t.seen[line.ID], t.previous = int32(i), int32(i)
}

// adoptAnswers gives a new prompt the answers that were written before it, as old versions
// may do. Its own parent must come before them all, which rules out a cycle.
func (t *tree) adoptAnswers(prompt int) {
	first, ok := t.awaited[t.lines[prompt].ID]
	delete(t.awaited, t.lines[prompt].ID)
	count := len(t.places)
	if !ok || int(first) == prompt || t.parent[prompt] >= first || count > 1 && t.places[count-2] >= int(first) {
		return
	}
	t.parent[first] = int32(prompt)
	for at := int(first); at < prompt; at++ {
		if isMessage(t.lines[at]) && t.parent[at] >= 0 {
			t.owner[at] = t.owner[t.parent[at]]
		}
	}
}

// cross notes the messages that a compaction kept, and returns the one that the
// conversation goes on from.
func (t *tree) cross(boundary int, previous int32) int32 {
	record := t.lines[boundary].Record
	compacted := record.Compaction.Value
	var kept []int
	for _, uuid := range compacted.Messages.UUIDs {
		if at, ok := t.seen[transcript.KeyOf(uuid)]; ok {
			kept = append(kept, int(at))
		}
	}
	head, hasHead := t.seen[transcript.KeyOf(compacted.Segment.Head)]
	if tail, ok := t.seen[transcript.KeyOf(compacted.Segment.Tail)]; ok && hasHead && len(kept) == 0 {
		for ; tail >= head; tail = t.parent[tail] {
			kept = append(kept, int(tail))
		}
		slices.Reverse(kept)
	}
	if t.kept[boundary] = kept; len(kept) > 0 {
		return int32(kept[len(kept)-1])
	}
	if logical, ok := t.seen[transcript.KeyOf(record.LogicalParent)]; ok {
		return logical
	}
	return previous
}

func (t *tree) last(end int, wanted func(transcript.Line) bool) int {
	for end--; end >= 0 && !wanted(t.lines[end]); end-- { //nolint:revive // the search is the loop
	}
	return end
}

// movedTo is the folder that the session last moved to, or empty. A restore takes every
// relative key from there, those of earlier checkpoints too.
func (t *tree) movedTo() string {
	at := t.last(len(t.lines), func(l transcript.Line) bool { return l.Kind == transcript.Move })
	if at < 0 {
		return ""
	}
	return t.lines[at].Record.MovedTo
}

// branch is the prompts that resuming lines[:end] would find: those above the
// last message, as far as the last compaction and then among what that kept.
func (t *tree) branch(end int) []int {
	boundary := t.last(end, func(l transcript.Line) bool { return l.Kind == transcript.Boundary && !l.Sidechain })
	var messages []int
	at := t.last(end, isMessage)
	for ; at > boundary; at = int(t.parent[at]) {
		messages = append(messages, at)
	}
	kept := t.kept[boundary]
	if at != boundary {
		kept = kept[:slices.Index(kept, at)+1]
	}
	var numbers []int
	for _, message := range append(messages, kept...) {
		if number := int(t.owner[message]); number > 0 && t.lines[message].ID == t.lines[t.places[number-1]].ID {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// restart finds where the process that wrote the last prompt began. started is
// when that was, if known. A transcript does not record it, but shows signs.
func (t *tree) restart(started time.Time, headless bool) int {
	if len(t.places) == 0 {
		return 0
	}
	start := t.last(t.places[len(t.places)-1], func(l transcript.Line) bool { return l.Kind == transcript.Exit }) + 1
	for i, prompt := range slices.Backward(t.prompts) {
		if prompt.Time.Before(started) {
			return max(start, t.endBeforeCompaction(i, func(at int) bool { return t.lines[at].Record.Time().After(started) }))
		}
		if i > 0 && t.prompts[i-1].Time.Before(started) {
			continue // the time says more than the signs do
		}
		// Without a menu, only a new process can branch the conversation.
		if i > 0 && (t.version(i) != t.version(i-1) || headless && prompt.Parent != i) {
			return max(start, t.endBeforeCompaction(i-1, func(at int) bool { return int(t.owner[at]) != i }))
		}
	}
	return start
}

// endBeforeCompaction is turnEnd, or the line of a compaction before that which the next process made.
func (t *tree) endBeforeCompaction(prompt int, byNextProcess func(line int) bool) int {
	end := t.turnEnd(prompt)
	for at := t.places[prompt]; at < end; at++ {
		if line := t.lines[at]; line.Kind == transcript.Boundary && !line.Sidechain && byNextProcess(at) {
			return at
		}
	}
	return end
}

func (t *tree) version(prompt int) string { return t.lines[t.places[prompt]].Record.Version }

// turnEnd is the line after the last message before the next prompt.
func (t *tree) turnEnd(prompt int) int {
	if prompt+1 == len(t.places) {
		return len(t.lines)
	}
	next := t.places[prompt+1]
	if at := slices.IndexFunc(t.lines[t.places[prompt]:next], func(l transcript.Line) bool {
		return l.Kind == transcript.Snapshot && l.ID == t.lines[next].ID
	}); at >= 0 {
		return t.places[prompt] + at
	}
	return next
}

// shown is the prompts in the menu of a process that began at a line and found
// the given ones. Of all compactions, only "Summarize up to here" removes any.
func (t *tree) shown(start int, found []int) []int {
	summary := t.last(len(t.lines), func(l transcript.Line) bool {
		return l.Kind == transcript.User && l.Record.Summarized.Value.Direction == "up_to"
	})
	if summary >= start {
		start, found = summary, t.branch(summary+1)
	}
	var numbers []int
	if leaf := t.last(len(t.lines), isMessage); leaf >= 0 {
		for number := int(t.owner[leaf]); number > 0; number = t.prompts[number-1].Parent {
			if _, ok := slices.BinarySearch(found, number); ok || t.places[number-1] >= start {
				numbers = append(numbers, number)
			}
		}
	}
	slices.Reverse(numbers)
	return numbers
}
