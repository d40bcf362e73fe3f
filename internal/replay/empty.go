package replay

import (
	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
)

// mayBeEmpty reports whether the last that is known of a path, before a Write that says it made the file,
// is that it was there and empty. Write says the same of an empty file, which a revert must not delete.
func (r *replay) mayBeEmpty(name string, write *Act) bool {
	events := r.events[name]
	if len(events) == 0 {
		return isEmpty(r.committedAt(name))
	}
	switch last := events[len(events)-1]; {
	case last.sighting != nil:
		backedUpJustNow := last.sighting.File.HasContent() && !last.sighting.At.Before(write.Time)
		return backedUpJustNow || isEmpty(last.sighting.File)
	case last.clue != nil && last.clue.kind == readClue:
		result, err := last.clue.record.Result()
		return err == nil && result.Text == "" && result.FirstLine <= 1
	case last.step != nil && last.step.kind == toolStep:
		input, err := last.step.act.Record.Input()
		return err == nil && input.Content != nil && *input.Content == ""
	case last.step != nil:
		return isEmpty(last.step.file) || last.step.kind == appendStep && last.step.text == ""
	}
	return false
}

func isEmpty(file history.File) bool {
	if file.Kind != checkpoint.File {
		return false
	}
	content, err := file.Measured()
	return err == nil && content.Size == 0
}
