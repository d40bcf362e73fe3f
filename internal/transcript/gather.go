package transcript

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/prewind/prewind/internal/shell"
)

// gatherer collects the activity in one part of a transcript. A call's result may
// lie in a later part, and then the two are kept apart until joinActivity.
type gatherer struct {
	source   *source
	interned map[string]string
	latest   time.Time

	calls    []Use
	outcomes []outcome // those that found no call close by
	notices  []Notice
	statuses []Status
	listings listings
	endings  map[Key]time.Time // of commands in the background
}

// outcome is what a result adds to its call.
type outcome struct {
	id     Key
	end    time.Time
	record span
	diff   *CommandDiff
	// tool, path, cwd and agent stand in for a call that was lost. The tool is
	// empty unless the result shows that it changed a file.
	tool, path, cwd, agent string

	failed, background, created, damaged bool
}

func (g *gatherer) intern(text []byte) string {
	kept, ok := g.interned[string(text)]
	if !ok {
		kept = string(text)
		g.interned[kept] = kept
	}
	return kept
}

func (g *gatherer) agentOf(o *outline) string {
	if !o.sidechain {
		return ""
	}
	return cmp.Or(g.intern(o.agent.bytes()), "unnamed")
}

// add takes what a whole record says.
func (g *gatherer) add(o *outline, line Line) {
	at := o.timestamp.time()
	if at.After(g.latest) {
		g.latest = at
	}
	switch {
	case line.Kind == Assistant || line.Kind == ToolResult:
		g.addBlocks(o, line.span(), at, false)
	case line.Kind == User && o.pasted && !o.byCall:
		g.addTypedSkill(o, line, at)
	case line.Kind == User:
		g.addEnding(line.Record.Message.Value.Content.Text(), at)
	case line.Kind == Snapshot:
		g.listings.addSnapshot(o.snapshot)
	case line.Kind == Delta:
		g.listings.addDelta(line.Record)
	case o.kind.is("relocated") && o.relocated.String() != "":
		g.listings.addMove(g.intern(o.relocated.bytes()))
	case line.Kind != Other:
		return
	case o.attachment.kind.is("edited_text_file") && o.attachment.path != nil:
		path := g.intern(o.attachment.path.bytes())
		g.notices = append(g.notices, Notice{path, at, g.agentOf(o), g.source, line.span()})
	case o.attachment.kind.is("session_context") && o.attachment.hasStatus:
		g.statuses = append(g.statuses, Status{at, g.intern(o.cwd.bytes()), g.source, line.span()})
	}
}

// addTypedSkill adds the inline commands of a skill that the user typed. No record has
// their text, and the one with their output is written once they have run.
func (g *gatherer) addTypedSkill(o *outline, line Line, at time.Time) {
	call := Use{ID: line.ID, Tool: "Skill", Cwd: g.intern(o.cwd.bytes()), Agent: g.agentOf(o), Start: at, End: at}
	call.source, call.result = g.source, line.span()
	g.calls = append(g.calls, call)
}

// addEnding takes a message that may say that a command in the background has ended.
func (g *gatherer) addEnding(text string, at time.Time) {
	_, rest, named := strings.Cut(text, "<tool-use-id>")
	if id, _, _ := strings.Cut(rest, "<"); named && strings.HasPrefix(text, "<task-notification>") && strings.Contains(rest, "<status>") {
		g.endings[KeyOf(id)] = at
	}
}

// salvage takes what the start of a damaged record says of a call or a result.
func (g *gatherer) salvage(o *outline, record span) {
	o.result.diff = nil // its lists may be cut short
	g.addBlocks(o, record, cmp.Or(o.timestamp.time(), g.latest), true)
}

func (g *gatherer) addBlocks(o *outline, record span, at time.Time, damaged bool) {
	for i := range o.blocks {
		block := &o.blocks[i]
		switch {
		case block.resultOf != nil:
			result := g.outcomeOf(o, block)
			result.end, result.damaged = at, damaged
			if !damaged {
				result.record = record
			}
			g.addOutcome(result)
		case block.kind.is("tool_use") && block.id != nil && touchesFiles(block.tool.bytes()):
			call := g.callOf(o, block)
			call.Start, call.Damaged = at, damaged
			call.input = span{record.offset + int64(block.inputAt), int32(block.inputEnd - block.inputAt)}
			g.calls = append(g.calls, call)
		}
	}
}

// nearby is how many calls back a result's own is looked for at once.
const nearby = 16

func (g *gatherer) addOutcome(result outcome) {
	recent := g.calls[max(len(g.calls)-nearby, 0):]
	for i := len(recent) - 1; i >= 0 && !result.damaged; i-- {
		if recent[i].ID == result.id && !recent[i].Damaged {
			recent[i].finish(result)
			return
		}
	}
	g.outcomes = append(g.outcomes, result)
}

func touchesFiles(tool []byte) bool {
	switch string(tool) {
	case "Write", "Edit", "MultiEdit", "NotebookEdit", "Read", "Bash", "PowerShell", "Monitor", "Skill", "ExitWorktree":
		return true
	}
	return bytes.HasPrefix(tool, []byte("mcp__"))
}

// maxCommand is how much of a command is kept. One that is cut is still too long to analyse, and so counts as opaque.
const maxCommand = shell.MaxCommand + 1

func (g *gatherer) callOf(o *outline, block *blockOutline) Use {
	call := Use{
		ID:     block.id.key(),
		Tool:   g.intern(block.tool.bytes()),
		Cwd:    g.intern(o.cwd.bytes()),
		Agent:  g.agentOf(o),
		source: g.source,
	}
	switch call.Tool {
	case "Bash", "PowerShell", "Monitor":
		command := block.command.bytes()
		call.Command = g.intern(command[:min(len(command), maxCommand)])
		call.Background = block.background || call.Tool == "Monitor"
	case "Write", "Edit", "MultiEdit", "NotebookEdit", "Read":
		call.Path = g.intern(block.path.bytes())
	}
	return call
}

func (g *gatherer) outcomeOf(o *outline, block *blockOutline) outcome {
	reported := o.result
	if o.results() > 1 {
		reported = resultOutline{} // it does not say which call it is for
	}
	result := outcome{
		id:         block.resultOf.key(),
		diff:       reported.diff,
		failed:     block.failed || reported.interrupted,
		background: reported.background,
		created:    reported.writeKind.is("create") || startsWith(block.shown, `"File created successfully`),
	}
	switch {
	case reported.diff != nil:
		result.tool = "Bash"
		for _, paths := range [][]string{reported.diff.Changed, reported.diff.Created, reported.diff.Deleted} {
			for i, path := range paths {
				paths[i] = g.intern([]byte(path))
			}
		}
	case reported.edited:
		result.tool = "Edit"
	case reported.writeKind.is("create") || reported.writeKind.is("update"):
		result.tool = "Write"
	default:
		return result
	}
	result.path, result.cwd, result.agent = g.intern(reported.path.bytes()), g.intern(o.cwd.bytes()), g.agentOf(o)
	return result
}

// joinActivity puts the parts of a transcript together.
func joinActivity(parts []*gatherer) *Activity {
	activity := &Activity{Uses: joinUses(parts)}
	backups, endings := newBackupRuns(parts), map[Key]time.Time{}
	for _, part := range parts {
		activity.Notices = append(activity.Notices, part.notices...)
		activity.Statuses = append(activity.Statuses, part.statuses...)
		backups.add(part.listings.all)
		maps.Copy(endings, part.endings)
		if part.latest.After(activity.Last) {
			activity.Last = part.latest
		}
	}
	for i := 0; i < len(activity.Uses) && len(endings) > 0; i++ {
		activity.Uses[i].Finished = endings[activity.Uses[i].ID]
	}
	activity.Backups, activity.Checkpoints = backups.runs, backups.checkpoints
	return activity
}

// joinUses gives each call its result. Of records that repeat an id, the first whole one counts.
func joinUses(parts []*gatherer) []Use {
	count := 0
	for _, part := range parts {
		count += len(part.calls)
	}
	uses, places := make([]Use, 0, count), make(map[Key]int, count)
	for _, part := range parts {
		for _, call := range part.calls {
			place, repeated := places[call.ID]
			if !repeated {
				places[call.ID], uses = len(uses), append(uses, call)
			} else if first := uses[place]; first.Damaged || first.result.length == 0 && call.result.length > 0 {
				uses[place] = call
			}
		}
		part.calls = nil
	}
	called := len(uses)
	// Whole results go first, so that a damaged one counts only for want of another.
	for _, damaged := range []bool{false, true} {
		for _, part := range parts {
			for _, result := range part.outcomes {
				place, found := places[result.id]
				if result.damaged != damaged || !found && result.tool == "" {
					continue
				}
				if !found {
					place, places[result.id] = len(uses), len(uses)
					lost := Use{ID: result.id, Tool: result.tool, Start: result.end, Damaged: true, source: part.source}
					uses = append(uses, lost)
				}
				uses[place].finish(result)
			}
		}
	}
	if len(uses) > called {
		slices.SortStableFunc(uses, func(a, b Use) int { return cmp.Compare(a.offset(), b.offset()) })
	}
	return uses
}

func (u *Use) offset() int64 { return cmp.Or(u.input.offset, u.result.offset) }

func (u *Use) finish(result outcome) {
	if u.result.length > 0 {
		return
	}
	if u.Damaged {
		u.Path, u.Cwd, u.Agent = cmp.Or(u.Path, result.path), cmp.Or(u.Cwd, result.cwd), cmp.Or(u.Agent, result.agent)
	}
	u.End, u.result, u.Diff, u.Failed = result.end, result.record, result.diff, result.failed
	u.Background = u.Background || result.background
	u.Created = result.created && u.Tool == "Write"
	u.Damaged = u.Damaged || result.damaged
	// The first record of a part has none before it to take a time from.
	u.Start = cmp.Or(u.Start, u.End)
	if result.damaged && u.End.Before(u.Start) {
		u.End = u.Start
	}
}
