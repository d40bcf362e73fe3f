package page

import (
	"fmt"
	"path"
	"slices"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/coverage"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/say"
	"github.com/prewind/prewind/restore"
)

// A page takes no more prompts once it has this many, or once their reports have gone through this many
// files and notes in all. That bounds both its size and the time that it takes.
const (
	maxPrompts = 100
	maxItems   = 100_000
)

// gatherer turns reports into data. It holds one report at a time.
type gatherer struct {
	Session
	mask   mask
	differ differ
	texts  table[string]
	rows   table[row]
	// differences are those of the prompt at hand, by path, if the page has diffs.
	differences map[string]history.Difference
}

// gather takes the chosen prompt, and then the newest, while there is room.
func gather(session Session) (data, error) {
	g := gatherer{Session: session, mask: newMask(session.Home), differ: differ{made: map[version]string{}}}
	g.texts.add("") // at noText
	prompts := session.State.Prompts()
	queue := []checkpoint.Prompt{session.Chosen}
	for _, p := range slices.Backward(prompts) {
		if p.ID != session.Chosen.ID && len(queue) < maxPrompts {
			queue = append(queue, p)
		}
	}
	var shown []prompt
	items := 0
	for _, p := range queue {
		report, err := session.Timeline.Report(p.ID)
		if err != nil {
			return data{}, err
		}
		shown = append(shown, g.prompt(report))
		tracked, _ := session.State.Targets(p.ID)
		items += max(len(tracked), len(report.Verdicts)) + len(report.Notes)
		if items >= maxItems {
			break
		}
	}
	slices.SortFunc(shown, func(a, b prompt) int { return a.Number - b.Number })
	d := data{
		Project: path.Base(g.mask.text(session.Folder)), Chosen: session.Chosen.Number, Footer: g.footer(len(shown), len(prompts)),
		Prompts: shown, Rows: g.rows.items, Texts: g.texts.items,
	}
	if session.Diffs {
		d.Banner = "This page holds file contents: look through it before you share it."
	}
	return d, nil
}

func (g *gatherer) footer(shown, prompts int) (sentences []string) {
	if shown < prompts {
		sentences = append(sentences, fmt.Sprintf(
			"This page has %d of the session's %d prompts. For another, run `prewind coverage PROMPT`.", shown, prompts))
	}
	if slices.ContainsFunc(g.rows.items, func(r row) bool { return r.Likely }) {
		sentences = append(sentences, say.Likely)
	}
	sentences = append(sentences, say.Unlisted, "Run commands in the project's folder. This page does not follow later changes there.")
	if !g.Diffs {
		sentences = append(sentences, "This page holds no file contents. To see the changes too, make it with --diff.")
	}
	return sentences
}

func (g *gatherer) prompt(report coverage.Report) prompt {
	g.mask.commands(&report)
	if g.Diffs {
		g.differences = map[string]history.Difference{}
		for _, difference := range g.Timeline.Differences(report.Plan.Prompt) {
			g.differences[difference.Path] = difference
		}
	}
	return prompt{
		Number:   report.Plan.Prompt.Number,
		Text:     g.mask.prompt(report.Plan.Prompt),
		Answer:   g.mask.text(say.Answer(report)),
		Next:     g.step(say.Next(report, g.Folder, g.ID)),
		Warnings: g.sentences(g.warnings(report.Plan)),
		Groups:   g.groups(report),
		Notes:    g.sentences(say.Notes(report)),
	}
}

func (g *gatherer) step(s say.Step) step { return step{s.Purpose, g.mask.step(s.Command)} }

func (g *gatherer) warnings(plan restore.Plan) (sentences []string) {
	if why := say.NotOffered(g.State, plan); why != "" {
		sentences = append(sentences, why+".")
	}
	for _, doubt := range plan.Doubts {
		sentences = append(sentences, "Not certain: "+doubt)
	}
	return append(sentences, g.Warnings...)
}

// groups are the worst first.
func (g *gatherer) groups(report coverage.Report) []group {
	groups := []group{g.destroyed(report.Plan)}
	for _, means := range coverage.AllMeans() {
		groups = append(groups, g.under(means, report))
	}
	return slices.DeleteFunc(groups, func(files group) bool { return len(files.Rows) == 0 })
}

func (g *gatherer) destroyed(plan restore.Plan) group {
	files := group{Tone: bad, Step: g.step(say.Save(plan))}
	if plan.Offered() {
		files.Verb = "destroys"
	}
	for _, file := range plan.Files {
		if file.Destroys {
			name, effect := say.File(file, g.Folder)
			files.Rows = append(files.Rows, g.rows.add(row{Path: g.text(name), Remark: g.text(effect), Diff: g.diff(file.Real)}))
		}
	}
	files.Heading = say.Destroyed(len(files.Rows))
	return files
}

func (g *gatherer) under(means coverage.Means, report coverage.Report) group {
	files := group{Tone: warn, Verb: "misses"}
	switch {
	case means == coverage.Nothing:
		files.Tone = bad
	case means == coverage.Delete:
		files.Tone = plain
	case means == coverage.Rewind && report.Plan.Offered():
		files.Tone, files.Verb = good, "undoes"
	}
	for _, v := range say.Under(means, report) {
		r := row{
			Path: g.text(pathname.Relative(g.Folder, v.Path)), Remark: g.text("changed " + say.Cause(v.Cause)),
			Likely: !v.Certain && means != coverage.Unknown, Diff: g.diff(v.Path),
		}
		if means != coverage.Rewind {
			r.Reason = g.text(v.Reason)
		}
		files.Rows = append(files.Rows, g.rows.add(r))
	}
	files.Heading = say.Heading(means, len(files.Rows))
	return files
}

func (g *gatherer) diff(name string) place {
	difference, ok := g.differences[name]
	if !ok {
		return noText
	}
	return g.texts.add(g.differ.diff(difference))
}

func (g *gatherer) sentences(texts []string) (places []place) {
	for _, text := range texts {
		places = append(places, g.text(text))
	}
	return places
}

func (g *gatherer) text(text string) place { return g.texts.add(g.mask.text(text)) }
