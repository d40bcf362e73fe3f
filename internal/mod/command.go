package mod

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/recovery"
	"github.com/prewind/prewind/restore"
)

// offer is a restore that the slash command can carry out.
type offer struct {
	// label names the files, so that it no longer fits if the plan has changed by the time that it is chosen.
	label string
	plan  gitfloor.Plan
	note  string
}

// asked shows what is lost or at risk in the session, and offers the restores. With an answer, it carries that one out.
func (c call) asked(ctx context.Context) (reply Reply, err error) {
	if !c.home.HasSession(c.Session) {
		return Reply{Lines: []string{"This session has changed nothing yet. `prewind lost` looks in the earlier ones."}}, nil
	}
	session, err := c.open(ctx, true)
	if err != nil {
		return reply, err
	}
	past, err := session.History(ctx, claudecode.Query{})
	if err != nil {
		return reply, err
	}
	losses := lostSince(past, session)
	offers, err := c.offers(ctx, past, losses)
	if err != nil {
		return reply, err
	} else if c.Answer != nil {
		return c.carryOut(ctx, session, offers)
	}
	reply.Lines = append(c.lossLines(losses), c.riskLines(session)...)
	for _, o := range offers {
		reply.Options = append(reply.Options, o.label)
	}
	if len(offers) > 0 {
		reply.Question, reply.Options = "prewind saves what it replaces first. What should it do?", append(reply.Options, "Nothing")
	}
	return reply, nil
}

// lostSince lists the last loss of each file since a session began, the latest first.
func lostSince(past *claudecode.Past, session *claudecode.Session) []history.Loss {
	first, _ := past.Turn(session.ID, 1)
	listed := map[string]bool{}
	return slices.DeleteFunc(recovery.Lost(past, nil).Files, func(loss history.Loss) bool {
		repeated := listed[loss.Path]
		listed[loss.Path] = true
		return repeated || loss.At.Before(first.Start)
	})
}

func (c call) lossLines(losses []history.Loss) (lines []string) {
	const most = 8
	for _, loss := range losses[:min(len(losses), most)] {
		loss.By.Command = term.Brief(loss.By.Command, 40)
		line := fmt.Sprintf("Lost: %s, %s %s. ", c.names([]string{loss.Path}), loss.How, loss.By)
		if loss.Gone {
			lines = append(lines, line+"No whole copy was found.")
		} else {
			lines = append(lines, line+loss.Command())
		}
	}
	switch {
	case len(losses) == 0:
		return []string{"No work was found lost in this session. `prewind lost` looks in the others too."}
	case len(losses) > most:
		return append(lines, fmt.Sprintf("And %d more: prewind lost --all", len(losses)-most))
	}
	return lines
}

// riskLines names the files in which a rewind would overwrite work that nothing else has.
func (c call) riskLines(session *claudecode.Session) []string {
	var paths []string
	if kept := session.State.Checkpoints(); len(kept) > 0 {
		plan, _ := restore.NewPlan(session.State, kept[0].Prompt()) // then it has no files
		for _, file := range plan.Files {
			if file.Destroys {
				paths = append(paths, file.Path)
			}
		}
	}
	if len(paths) == 0 {
		return nil
	}
	return []string{"At risk: /rewind would overwrite changes that are not Claude's in " + c.names(paths) + ". prewind will save them first."}
}

func (c call) offers(ctx context.Context, past *claudecode.Past, losses []history.Loss) (offers []offer, err error) {
	var wish recovery.Wish
	for _, loss := range losses {
		if !loss.Gone && !loss.Newer && loss.Exact && past.Owns(loss.Path) {
			wish.Versions = append(wish.Versions, loss.Version)
		}
	}
	add := func(words string, plan gitfloor.Plan, note string) {
		if paths := changedFiles(plan.Changes); len(paths) > 0 {
			offers = append(offers, offer{words + c.names(paths), plan, note})
		}
	}
	if len(wish.Versions) > 0 {
		add("Put back ", recovery.PlanRecover(past, wish).Plan, "lost work")
	}
	state, plan, err := c.home.Floor.PlanUndo(ctx, c.folder)
	if errors.Is(err, gitfloor.ErrNothingToUndo) {
		return offers, nil
	}
	if first, _ := past.Turn(c.Session, 1); state.Time.After(first.Start) {
		add("Undo the last restore, which changed ", plan, state.Note)
	}
	return offers, err
}

func (c call) carryOut(ctx context.Context, session *claudecode.Session, offers []offer) (Reply, error) {
	chosen := slices.IndexFunc(offers, func(o offer) bool { return c.answered(o.label) })
	if chosen < 0 {
		return Reply{Lines: []string{"Nothing was changed."}}, nil
	}
	undo, problems, err := c.home.Floor.Apply(ctx, offers[chosen].plan, offers[chosen].note)
	if err != nil {
		return Reply{}, err
	}
	lines := []string{"Done. To take it back: prewind floor restore " + undo.ID}
	if undo.Occasion == gitfloor.BeforeRestore {
		lines = []string{"Done. To undo it: prewind undo" + whereToUndo(session, c.folder)}
	}
	for _, problem := range slices.Concat(offers[chosen].plan.Problems, problems) {
		lines = append(lines, fmt.Sprintf("NOT put back: %s: %s.", c.names([]string{problem.Path}), problem.Reason))
	}
	return Reply{Lines: lines}, nil
}
