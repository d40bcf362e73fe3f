package page

import (
	"cmp"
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

// A page takes no more prompts once it has this many, or once they list this many files in all.
const (
	maxPrompts = 100
	maxListed  = 100_000
)

// gatherer turns reports into data. It holds one report at a time.
type gatherer struct {
	Session
	mask   mask
	differ differ
	texts  table[string]
	rows   table[row]
	listed int
	// differences are those of the prompt at hand, by path, if the page has diffs.
	differences map[string]history.Difference
}

// gather takes the chosen prompt, and then the newest, while there is room.
func gather(session Session) (data, error) {
	g := gatherer{Session: session, mask: newMask(session.Home), differ: differ{made: map[version]string{}}}
	queue := []checkpoint.Prompt{session.Chosen}
	for _, p := range slices.Backward(session.Prompts) {
		if p.ID != session.Chosen.ID && len(queue) < maxPrompts {
			queue = append(queue, p)
		}
	}
	var prompts []prompt
	for _, p := range queue {
		report, err := session.Timeline.Report(p.ID)
		if err != nil {
			return data{}, err
		}
		prompts = append(prompts, g.prompt(report))
		if g.listed >= maxListed {
			break
		}
	}
	slices.SortFunc(prompts, func(a, b prompt) int { return a.Number - b.Number })
	return data{
		Project: path.Base(g.mask.text(session.Folder)), Chosen: session.Chosen.Number, Footer: g.footer(len(prompts)),
		Prompts: prompts, Rows: g.rows.items, Texts: g.texts.items,
	}, nil
}

func (g *gatherer) footer(prompts int) (sentences []string) {
	if prompts < len(g.Prompts) {
		sentences = append(sentences, fmt.Sprintf(
			"This page has %d of the session's %d prompts. For another, run `prewind coverage PROMPT`.", prompts, len(g.Prompts)))
	}
	sentences = append(sentences,
		"Run commands in the project's folder. The page shows the files as they were when it was made.",
		"For work that was made and lost since a prompt, or in another session, run `prewind lost`.")
	if g.Diffs {
		return append(sentences, "This page holds file contents: look through it before you share it.")
	}
	return append(sentences, "This page holds no file contents. To see the changes too, make it with --diff.")
}

func (g *gatherer) prompt(report coverage.Report) prompt {
	g.mask.commands(&report)
	if g.Diffs {
		g.differences = map[string]history.Difference{}
		for _, difference := range g.Timeline.Differences(report.Plan.Prompt) {
			g.differences[difference.Path] = difference
		}
	}
	next := say.Next(report, g.Folder, g.ID)
	return prompt{
		Number:   report.Plan.Prompt.Number,
		Text:     g.mask.prompt(report.Plan.Prompt),
		Answer:   g.mask.text(say.Answer(report)),
		Purpose:  next.Purpose,
		Command:  g.mask.step(next.Command),
		Warnings: g.sentences(slices.Concat(warnings(report.Plan), g.Warnings)),
		Groups:   g.groups(report),
		Notes:    g.sentences(say.Notes(report)),
	}
}

func warnings(plan restore.Plan) (sentences []string) {
	if plan.Status == restore.NoCheckpoint {
		sentences = append(sentences, "This prompt has no code restore: "+plan.Reason+".")
	}
	for _, doubt := range plan.Doubts {
		sentences = append(sentences, "Not certain: "+doubt)
	}
	return sentences
}

// groups are the worst first. A file whose work the rewind destroys is not among those that it undoes.
func (g *gatherer) groups(report coverage.Report) (groups []group) {
	destroyed := map[string]bool{}
	var rows []place
	for _, file := range report.Plan.Files {
		if file.Destroys {
			name := cmp.Or(file.Real, file.Path)
			destroyed[name] = true
			rows = append(rows, g.row(name, "", file.Reason, false))
		}
	}
	if len(rows) > 0 {
		groups = append(groups, group{bad, "destroys", say.Destroyed(len(rows)), rows})
	}
	for _, means := range coverage.AllMeans() {
		rows = nil
		for _, v := range report.Verdicts {
			if v.By == means && (means != coverage.Rewind || !destroyed[v.Path]) {
				rows = append(rows, g.verdict(v))
			}
		}
		if tone, verb := look(means); len(rows) > 0 {
			groups = append(groups, group{tone, verb, say.Heading(means, len(rows)), rows})
		}
	}
	return groups
}

func look(means coverage.Means) (_ tone, verb string) {
	switch means {
	case coverage.Nothing:
		return bad, "misses"
	case coverage.Delete:
		return plain, "misses"
	case coverage.Rewind:
		return good, "undoes"
	default:
		return warn, "misses"
	}
}

func (g *gatherer) verdict(v coverage.Verdict) place {
	if v.By == coverage.Rewind {
		v.Reason = "" // the heading says it
	}
	return g.row(v.Path, "changed "+say.Cause(v.Cause), v.Reason, !v.Certain && v.By != coverage.Unknown)
}

func (g *gatherer) row(name, cause, reason string, likely bool) place {
	g.listed++
	diff := ""
	if difference, ok := g.differences[name]; ok {
		diff = g.differ.diff(difference)
	}
	return g.rows.add(row{g.text(pathname.Relative(g.Folder, name)), g.text(cause), g.text(reason), likely, g.texts.add(diff)})
}

func (g *gatherer) sentences(texts []string) (places []place) {
	for _, text := range texts {
		places = append(places, g.text(text))
	}
	return places
}

func (g *gatherer) text(text string) place { return g.texts.add(g.mask.text(text)) }
