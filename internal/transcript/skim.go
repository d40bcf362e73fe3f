package transcript

import "bytes"

// outline is what one walk over a record learns, whatever the order of its fields.
// It points into the record's text, and is valid as long as that is.
type outline struct {
	kind, subtype, uuid, parent quoted
	timestamp, cwd, agent       quoted
	relocated                   quoted // the folder that the session moved to
	sidechain                   bool
	// pasted is set if the text has a command's output in it, and byCall if a tool's call led to the record.
	pasted, byCall bool

	blocks     []blockOutline
	result     resultOutline
	attachment attachmentOutline
	snapshot   SnapshotRecord
}

// blockOutline is a block of a message: some text, a tool call, or a tool's result.
type blockOutline struct {
	kind quoted

	id, tool, path, command quoted
	background              bool
	inputAt, inputEnd       int // in the record

	resultOf, shown quoted
	failed          bool
}

// resultOutline is what a tool reported beside the text that the model was shown.
type resultOutline struct {
	writeKind, path                 quoted
	edited, interrupted, background bool
	diff                            *CommandDiff
}

type attachmentOutline struct {
	kind, path quoted
	hasStatus  bool
}

// skimmer outlines one record after another. It is for one goroutine.
type skimmer struct {
	outline
	cursor    cursor
	snapshots snapshotDecoder
	// diffs says whether the diffs of commands are wanted.
	diffs bool
}

// skim outlines a record, and reports whether the text was one whole record. If
// it was not, the outline has what came before the fault.
func (s *skimmer) skim(text []byte) bool {
	s.outline, s.cursor = outline{blocks: s.blocks[:0]}, cursor{text: text}
	c := &s.cursor
	if c.peek() != '{' {
		return false
	}
	for name := range c.fields() {
		switch string(name) {
		case "type":
			s.kind = c.quoted()
		case "subtype":
			s.subtype = c.quoted()
		case "uuid":
			s.uuid = c.quoted()
		case "parentUuid":
			s.parent = c.quoted()
		case "timestamp":
			s.timestamp = c.quoted()
		case "cwd":
			s.cwd = c.quoted()
		case "relocatedCwd":
			s.relocated = c.quoted()
		case "agentId":
			s.agent = c.quoted()
		case "isSidechain":
			s.sidechain = c.isTrue()
		case "commandAuthors":
			s.pasted = bytes.Contains(c.raw(), []byte(`"other"`))
		case "sourceToolUseID":
			s.byCall = true
		case "message":
			s.skimMessage(c)
		case "toolUseResult":
			s.skimResult(c)
		case "toolResultWriteKind":
			s.result.writeKind = c.quoted()
		case "attachment":
			s.attachment.skim(c)
		case "snapshot":
			s.snapshots.decode(c, &s.snapshot)
		case "isSnapshotUpdate":
			s.snapshot.Update = c.isTrue()
		}
	}
	return c.finished()
}

func (s *skimmer) skimMessage(c *cursor) {
	for name := range c.fields() {
		if string(name) != "content" {
			continue
		}
		for range c.elements() {
			s.blocks = append(s.blocks, blockOutline{})
			s.blocks[len(s.blocks)-1].skim(c)
		}
	}
}

func (b *blockOutline) skim(c *cursor) {
	for name := range c.fields() {
		switch string(name) {
		case "type":
			b.kind = c.quoted()
		case "id":
			b.id = c.quoted()
		case "name":
			b.tool = c.quoted()
		case "input":
			b.skimInput(c)
		case "tool_use_id":
			b.resultOf = c.quoted()
		case "content":
			b.shown = c.quoted()
		case "is_error":
			b.failed = c.isTrue()
		}
	}
}

func (b *blockOutline) skimInput(c *cursor) {
	start := c.at
	for name := range c.fields() {
		switch string(name) {
		case "file_path", "notebook_path":
			b.path = c.quoted()
		case "command":
			b.command = c.quoted()
		case "run_in_background":
			b.background = c.isTrue()
		}
	}
	if !c.broken {
		b.inputAt, b.inputEnd = start, c.at
	}
}

func (s *skimmer) skimResult(c *cursor) {
	for name := range c.fields() {
		switch string(name) {
		case "type":
			s.result.writeKind = c.quoted()
		case "filePath":
			s.result.path = c.quoted()
		case "oldString":
			s.result.edited = true
		case "interrupted":
			s.result.interrupted = c.isTrue()
		case "backgroundTaskId":
			s.result.background = c.quoted() != nil
		case "bashEditDiff":
			if s.diffs && c.peek() == '{' {
				s.result.diff = skimDiff(c)
			}
		}
	}
}

// skimDiff joins a diff's lists of paths with the files that it has hunks for.
// Old versions have only the files, and new ones leave some of them out.
func skimDiff(c *cursor) *CommandDiff {
	var listed, shown CommandDiff
	for name := range c.fields() {
		switch string(name) {
		case "changedFiles":
			listed.Changed = c.strings()
		case "createdFiles":
			listed.Created = c.strings()
		case "deletedFiles":
			listed.Deleted = c.strings()
		case "files":
			for range c.elements() {
				shown.skimFile(c)
			}
		}
	}
	return &CommandDiff{
		Changed: union(listed.Changed, shown.Changed, listed.Created, listed.Deleted),
		Created: union(listed.Created, shown.Created),
		Deleted: union(listed.Deleted, shown.Deleted),
	}
}

func (d *CommandDiff) skimFile(c *cursor) {
	var path string
	var created, deleted bool
	for name := range c.fields() {
		switch string(name) {
		case "filePath":
			path = c.string()
		case "created":
			created = c.isTrue()
		case "deleted":
			deleted = c.isTrue()
		}
	}
	d.Changed = append(d.Changed, path)
	if created {
		d.Created = append(d.Created, path)
	}
	if deleted {
		d.Deleted = append(d.Deleted, path)
	}
}

// union lists each path once, in the order first seen.
func union(lists ...[]string) (all []string) {
	seen := map[string]bool{"": true}
	for _, list := range lists {
		for _, path := range list {
			if !seen[path] {
				all, seen[path] = append(all, path), true
			}
		}
	}
	return all
}

func (a *attachmentOutline) skim(c *cursor) {
	for name := range c.fields() {
		switch string(name) {
		case "type":
			a.kind = c.quoted()
		case "filename":
			a.path = c.quoted()
		case "context":
			for name := range c.fields() {
				if string(name) == "gitStatus" {
					a.hasStatus = len(c.quoted()) > len(`""`)
				}
			}
		}
	}
}

// line places a record by its outline, if it is of a kind whose body can wait.
// That is nearly all of a long transcript. Any other is left to classify.
func (o *outline) line() (line Line, ok bool) {
	kind := o.kind.bytes()
	line = Line{Kind: Other, ID: o.uuid.key(), Parent: o.parent.key(), Sidechain: o.sidechain}
	switch {
	case !matters(string(kind)):
		return Line{}, true
	case string(kind) == "file-history-snapshot":
		return Line{Kind: Snapshot, ID: KeyOf(o.snapshot.ID)}, o.snapshot.ID != ""
	case line.ID == 0 || string(kind) == "cost-state" || bytes.HasPrefix(kind, []byte("file-history-")):
		return Line{}, false
	case string(kind) == "assistant":
		line.Kind = Assistant
		line.Untracked = len(o.blocks) > 0 && untracked(string(o.blocks[0].tool.bytes()))
	case o.subtype.is("compact_boundary"):
		return Line{}, false
	case o.results() > 0:
		line.Kind = ToolResult
	case string(kind) == "user" || o.attachment.kind.is("queued_command"):
		return Line{}, false
	}
	return line, true
}

func (o *outline) longestName() int {
	longest := max(len(o.cwd), len(o.agent), len(o.relocated), len(o.result.path), len(o.attachment.path), len(o.snapshot.ID), len(o.snapshot.Time))
	for _, block := range o.blocks {
		longest = max(longest, len(block.tool), len(block.path))
	}
	return longest
}

// results counts the results of tools in a record.
func (o *outline) results() (count int) {
	for i := range o.blocks {
		if o.blocks[i].kind.is("tool_result") {
			count++
		}
	}
	return count
}
