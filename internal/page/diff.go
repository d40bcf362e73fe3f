package page

import (
	"fmt"
	"strings"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/term"
)

// The limits on diffs, in bytes.
const (
	maxFile  = 1 << 20  // of either side
	maxDiff  = 32 << 10 // of one diff
	maxDiffs = 4 << 20  // of all the diffs in a page
	maxRead  = 64 << 20 // of all the files that are read for them
)

// differ makes each diff once, for as long as the page has room.
type differ struct {
	made          map[version]string
	written, read int64
}

// version is what a path held then. What it holds now is the same for every prompt.
type version struct {
	path string
	kind checkpoint.Kind
	id   string
}

// diff goes from what a file held then to what it holds now, or says why it cannot.
func (d *differ) diff(difference history.Difference) string {
	then, now := difference.Before, difference.After
	if then.Earlier != nil && then.Same(now) {
		then = *then.Earlier
	}
	switch {
	case !then.Known:
		return "No diff: what it held then is not known."
	case !now.Known:
		return "No diff: what it holds now is not known."
	case then.Same(now):
		return ""
	}
	key := version{difference.Path, then.Kind, then.ID}
	if _, ok := d.made[key]; !ok {
		d.made[key] = d.compare(then.File, now.File)
	}
	return d.made[key]
}

func (d *differ) compare(then, now history.File) string {
	if d.written >= maxDiffs || d.read >= maxRead {
		return "No diff: the page is full."
	}
	for _, file := range []history.File{then, now} {
		if file.HasContent() && file.Size < 0 {
			file.Content, _ = file.Measured() // then its diff fails
		}
		if file.Size > maxFile {
			return fmt.Sprintf("No diff: it is larger than %d MiB.", maxFile>>20)
		}
		d.read += file.Size
	}
	diff, err := history.Change{From: then, To: now}.Diff()
	if err != nil {
		return term.Escape("No diff: " + err.Error() + ".")
	}
	text := shown(diff.Hunks)
	d.written += int64(len(text))
	return text
}

// shown is as many whole lines of a diff as fit, with their control characters spelt out.
func shown(hunks string) string {
	var text strings.Builder
	for line := range strings.Lines(hunks) {
		hunks = hunks[len(line):]
		line = term.Escape(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")) + "\n"
		if text.Len()+len(line) > maxDiff {
			return text.String() + "… and " + term.Count(1+strings.Count(hunks, "\n"), "more line")
		}
		text.WriteString(line)
	}
	return text.String()
}
