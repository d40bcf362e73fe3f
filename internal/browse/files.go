package browse

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/parallel"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/say"
	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/recovery"
)

// copies is the folder that a version is copied to.
const copies = "recovered"

// comparison is what a version is shown beside.
type comparison int

const (
	withNow comparison = iota
	withOlder
	withNothing
	comparisons
)

func (c comparison) next() comparison { return (c + 1) % comparisons }

func (c comparison) label() string {
	return [...]string{withNow: "compare with now", withOlder: "compare with older", withNothing: "show whole file"}[c]
}

func (p Project) name(path string) string { return pathname.Relative(p.Folder, path) }

func when(at time.Time) string {
	switch at = at.Local(); {
	case at.IsZero():
		return "Earlier"
	case at.Before(time.Now().AddDate(0, -6, 0)):
		return at.Format(time.DateOnly)
	}
	return at.Format("Jan 02 15:04")
}

func fileList() *list {
	return &list{
		title: "Files",
		empty: "No file is known to have changed here. Run prewind in the folder where Claude Code ran.",
		read:  func(_ context.Context, p Project) ([]*row, error) { return p.fileRows(), nil },
	}
}

// fileRows has the file that changed last first.
func (p Project) fileRows() (rows []*row) {
	paths := p.Past.Paths()
	files := make([][]history.Version, len(paths))
	parallel.Each(len(paths), func(i int) { files[i] = p.Past.Versions(paths[i]) })
	files = slices.DeleteFunc(files, func(versions []history.Version) bool { return len(versions) == 0 })
	slices.SortStableFunc(files, func(a, b []history.Version) int { return b[0].Time.Compare(a[0].Time) })
	for _, versions := range files {
		rows = append(rows, p.fileRow(versions))
	}
	return rows
}

func (p Project) fileRow(versions []history.Version) *row {
	path := versions[0].Path
	r := &row{id: path, name: p.name(path), isPath: true}
	r.opens, r.open = "all versions", func() *list { return versionList(path, r.name) }
	now, err := p.Past.Present(path)
	if err == nil && !now.HasContent() {
		r.note, r.style = "not there", term.Warn
	}
	r.describe = func(out *page, _ comparison) {
		out.say(term.Bold, "%s", r.name)
		other := slices.IndexFunc(versions, func(v history.Version) bool { return !v.Fragment && !v.SameContent(now) })
		if err != nil || !now.HasContent() || other < 0 {
			out.say(term.Plain, "Its latest version (%s):", when(versions[0].Time))
			p.describeVersion(out, versions[0], nil, withNothing)
			return
		}
		out.say(term.Plain, "How it differs from the version before (%s):", when(versions[other].Time))
		out.doubt(versions[other])
		out.diff(versions[other].File, now)
	}
	return r
}

// logList has a row for each version that `prewind log` would list.
func logList(title, empty string, search recovery.Search, rowOf func(Project, []recovery.Entry) *row) *list {
	return &list{title: title, empty: empty, read: func(ctx context.Context, p Project) (rows []*row, err error) {
		search := search
		search.Folder = p.Folder
		listing, err := recovery.Log(ctx, p.Home, search)
		for i := range listing.Entries {
			rows = append(rows, rowOf(p, listing.Entries[i:]))
		}
		return append(rows, warningRows(listing.Warnings)...), err
	}}
}

func versionList(path, name string) *list {
	search := recovery.Search{Names: []string{pathname.Display(path)}}
	return logList(name, "No version of it was found.", search, func(p Project, from []recovery.Entry) *row {
		var older *history.Version
		if at := slices.IndexFunc(from[1:], func(e recovery.Entry) bool { return e.Path == from[0].Path && !e.Fragment }); at >= 0 {
			older = &from[1+at].Version
		}
		r := p.versionRow(from[0], older)
		r.compares = !from[0].Fragment
		if from[0].Path == path { // it may once have been a folder
			r.name, r.isPath, r.note = when(from[0].Time), false, versionNote(from[0])
		}
		return r
	})
}

func versionNote(e recovery.Entry) string {
	switch {
	case e.Present:
		return "as it is now"
	case e.Fragment:
		return "only a part"
	case !e.Exact:
		return "not exact"
	case e.Cause.By == history.Outside:
		return "not by Claude"
	case e.Cause.Prompt > 0:
		return fmt.Sprint("prompt ", e.Cause.Prompt)
	}
	return ""
}

func searchList(text string) *list {
	empty := "No version of any file has that text. Capital letters count."
	return logList(`"`+text+`"`, empty, recovery.Search{Text: text}, func(p Project, from []recovery.Entry) *row {
		e := from[0]
		r := p.versionRow(e, nil)
		if e.Present {
			r.note = "as it is now"
		}
		if !e.Orphan {
			r.opens, r.open = "all versions", func() *list { return versionList(e.Path, r.name) }
		}
		r.describe = func(out *page, _ comparison) {
			p.introduce(out, e)
			out.doubt(e.Version)
			out.matches(e.File, strings.Split(strings.Trim(text, "\n"), "\n")[0])
		}
		return r
	})
}

func (p Project) versionRow(e recovery.Entry, older *history.Version) *row {
	r := &row{id: e.Path + e.ID, name: p.name(e.Path), isPath: true, note: when(e.Time), style: term.Faint}
	if !e.Present {
		r.actions = versionActions(e.Version)
	}
	r.describe = func(out *page, with comparison) {
		p.introduce(out, e)
		p.describeVersion(out, e.Version, older, with)
	}
	return r
}

func versionActions(v history.Version) []action {
	if v.ID == "" {
		return nil
	}
	copyOut := action{"c", "save a copy", []string{"recover", v.Name(), "--to", copies}}
	if v.Fragment || v.Orphan {
		return []action{copyOut}
	}
	return []action{{"r", "put it back", []string{"recover", v.Name()}}, copyOut}
}

func (p Project) introduce(out *page, e recovery.Entry) {
	out.say(term.Bold, "%s", p.name(e.Path))
	if e.Cause.By != "" {
		out.say(term.Plain, "%s: made %s.", when(e.Time), say.Cause(e.Cause))
	}
}

// describeVersion shows a version beside another, or whole if there is none to compare it with.
func (p Project) describeVersion(out *page, v history.Version, older *history.Version, with comparison) {
	out.doubt(v)
	if with == withNothing || v.Fragment || v.Orphan {
		out.whole(v.File)
		return
	}
	switch now, err := p.Past.Present(v.Path); {
	case with == withOlder && older == nil:
		out.say(term.Plain, "This is its oldest known version:")
		out.whole(v.File)
	case with == withOlder:
		out.say(term.Plain, "How it differs from the older version (%s):", when(older.Time))
		out.diff(older.File, v.File)
	case err != nil:
		out.say(term.Warn, "What is there now cannot be read. This version has:")
		out.whole(v.File)
	case now.SameContent(v.File):
		out.say(term.Plain, "The file holds this now:")
		out.whole(v.File)
	default:
		out.say(term.Plain, "Putting it back makes these changes:")
		out.diff(now, v.File)
	}
}
