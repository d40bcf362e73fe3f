package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/say"
	"github.com/prewind/prewind/internal/shellword"
	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/recovery"
)

func findHome() (place, claudecode.Home, error) {
	p, err := findPlace()
	if err != nil {
		return p, claudecode.Home{}, err
	}
	home, err := claudecode.DefaultHome()
	return p, home, err
}

// startReading shows progress on a terminal. Its function takes the share that is done.
func startReading() (*term.Progress, func(share float64)) {
	progress := term.StartProgress(os.Stderr, "Reading the sessions")
	return progress, func(share float64) { progress.Set(fmt.Sprintf("Reading the sessions: %.0f%%", 100*share)) }
}

func readPast(ctx context.Context, home claudecode.Home, folder string, paths []string) (*claudecode.Past, error) {
	progress, report := startReading()
	past, err := home.History(ctx, folder, claudecode.Query{Paths: paths, Progress: report})
	if progress.Done(); err == nil {
		warn(past.Warnings...)
	}
	return past, err
}

func (a *app) lost() *cobra.Command {
	command := a.withJSON(&cobra.Command{
		Use:   "lost [PATH...]",
		Short: "Find the work that this project has lost, and how to get it back",
		Long: `List the work that this project once had, and that neither the working tree nor a
branch has now: what a deletion, a reset, an overwrite or a /rewind took. It looks
in every session, Claude Code's backups, git and the copies that prewind has saved,
and changes nothing.`,
		Example: "  prewind lost\n  prewind lost src --all",
	})
	command.Flags().BoolVar(&a.all, "all", false, "list every loss, and not only a screenful of the latest")
	command.RunE = func(command *cobra.Command, arguments []string) error {
		p, home, err := findHome()
		if err != nil {
			return err
		}
		return a.runLost(command.Context(), p, home, arguments)
	}
	return command
}

func (a *app) runLost(ctx context.Context, p place, home claudecode.Home, arguments []string) error {
	past, err := readPast(ctx, home, p.folder, p.absolute(arguments))
	if err != nil {
		return err
	}
	progress := term.StartProgress(os.Stderr, "Working out what was lost")
	losses := recovery.Lost(past, p.absolute(arguments))
	progress.Done()
	if a.json {
		return printJSON(losses)
	}
	view := lossView{Losses: losses, folder: p.folder, arguments: arguments, sessions: past.Sessions, claude: home.Dir}
	if !a.all {
		view.fit()
	}
	view.print(a)
	return nil
}

// lossView is what `prewind lost` prints.
type lossView struct {
	recovery.Losses
	folder, claude string
	arguments      []string
	sessions       int
	// most is how many files it may name. Zero is all.
	most int
}

// fit names as many files as leave room for a prompt on a screen of 80 by 24.
func (v *lossView) fit() {
	const columns, lines = 80, 23
	for v.most = lines; v.most > 1; v.most-- {
		var text strings.Builder
		trial := &app{out: term.New(&text)}
		v.print(trial)
		_ = trial.out.Flush() // memory takes it all
		height := 0
		for line := range strings.Lines(text.String()) {
			height += 1 + max(utf8.RuneCountInString(line)-2, 0)/columns
		}
		if height <= lines {
			return
		}
	}
}

func (v lossView) print(a *app) {
	switch {
	case len(v.Files) > 0:
		v.printAnswer(a)
	case len(v.Removals)+len(v.Orphans) > 0:
		a.out.Line(term.Bold, say.NoneNamed)
	case v.sessions == 0:
		a.out.Line(term.Warn, "No Claude Code session was found for this folder, so there was little to look in.")
		a.out.Line(term.Bold, "Go to the folder where Claude Code ran, or search all of them: prewind log --all NAME")
	case len(v.Warnings) > 0:
		a.out.Line(term.Bold, "No lost work was found, but not all of the evidence could be read.")
	default:
		a.out.Line(term.Bold, "No lost work was found.")
	}
	hidden := v.printFiles(a)
	a.section(term.Warn, "Also:", v.unnamedRows())
	a.printProblems(term.Warn, "Not found:", v.Unknown, v.folder)
	a.out.Blank()
	if len(hidden) > 0 {
		gone := ""
		if count := len(slices.DeleteFunc(slices.Clone(hidden), isKept)); count > 0 && !v.GitFailed {
			gone = fmt.Sprintf(", with %d GONE", count)
		}
		a.out.Line(term.Bold, "Not shown: %s.", someNames(pathsOf(hidden), v.folder))
		a.out.Line(term.Plain, "`%s --all` lists them too%s.", v.command("lost"), gone)
	}
	v.printAdvice(a)
}

func pathsOf(losses []history.Loss) (paths []string) {
	for _, loss := range losses {
		paths = append(paths, loss.Path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func isKept(loss history.Loss) bool { return !loss.Gone }

// command is a prewind command for the same paths.
func (v lossView) command(name string) string {
	words := []string{"prewind", name}
	for _, argument := range v.arguments {
		words = append(words, shellword.Path(argument))
	}
	return strings.Join(words, " ")
}

// printFiles returns the losses that it has no room for.
func (v lossView) printFiles(a *app) (hidden []history.Loss) {
	const perCause = 5 // so that one large loss does not hide the others
	groups, room := v.ByCause(), cmp.Or(v.most, len(v.Files))
	for _, group := range groups {
		count := min(len(group), room)
		if v.most > 0 && len(groups) > 1 {
			count = min(count, perCause)
		}
		hidden, room = append(hidden, group[count:]...), room-count
		if count == 0 {
			continue
		}
		var rows [][]string
		for _, loss := range group[:count] {
			rows = append(rows, v.row(loss))
		}
		if count < len(group) {
			rows = append(rows, []string{fmt.Sprintf("and %d more", len(group)-count)})
		}
		a.section(term.Warn, v.heading(group[0]), rows)
	}
	return hidden
}

// printAnswer says how much can be had again, and with which command.
func (v lossView) printAnswer(a *app) {
	files, kept := map[string]bool{}, map[string]bool{}
	for _, loss := range v.Files {
		files[loss.Path] = true
		if loss.ID != "" {
			kept[loss.Path] = true
		}
	}
	lost, command := "Work was lost in "+term.Count(len(files), "file"), v.command("recover")
	switch {
	case v.Ready == len(files):
		a.out.Line(term.Good, "%s, and prewind can put it back.", lost)
	case v.Ready > 0:
		a.out.Line(term.Warn, "%s, and prewind can put %d of them straight back.", lost, v.Ready)
	case len(kept) > 0:
		a.out.Line(term.Warn, "%s. prewind has copies of %d, but will not put them in place unasked.", lost, len(kept))
		a.out.Line(term.Bold, "To copy them out, replacing nothing: %s --to FOLDER", command)
	default:
		a.out.Line(term.Bad, "%s, and no copy was found.", lost)
	}
	if v.Ready > 0 {
		a.out.Line(term.Bold, "To do that (it shows its plan and asks first): %s", command)
	}
	if len(v.Replaced) > 0 {
		a.out.Line(term.Warn, "That replaces what is now in %s.", term.Some(pathname.RelativeAll(v.folder, v.Replaced), 3))
	}
}

func (v lossView) printAdvice(a *app) {
	if v.Ready > 0 {
		a.out.Line(term.Faint, "For one file: prewind recover FILE. To replace nothing, add --to FOLDER.")
	}
	a.out.Line(term.Faint, "Ordinary edits are not listed. To look through every version: prewind browse")
	if len(v.Files) == 0 {
		a.out.Line(term.Faint, "To find a line that you remember: prewind log -S 'THE LINE'")
	}
	if v.sessions == 0 {
		a.out.Line(term.Faint, "No Claude Code session in %s is for this project.", v.claude)
	}
}

func (v lossView) heading(loss history.Loss) string {
	by, text := loss.By, say.Loss(loss)
	if v.sessions > 1 && by.Prompt > 0 { // each session numbers its own
		text += fmt.Sprintf(" of session %.8s", by.Session)
	}
	if by.By == history.Outside && by.Guessed { // that is only when it was first seen to be gone
		return "before " + when(loss.At) + "  " + text
	}
	return when(loss.At) + "  " + text
}

func (v lossView) row(loss history.Loss) []string {
	var notes []string
	switch {
	case loss.Gone && v.GitFailed && loss.ID == "":
		notes = append(notes, "unknown: only git may have it, and could not be asked")
	case loss.Gone && v.GitFailed:
		notes = append(notes, "not all that it last held, which git may have")
	case loss.Gone && loss.ID == "":
		notes = append(notes, "GONE: no transcript, backup or git object has it")
	case loss.Gone && loss.Fragment:
		notes = append(notes, "GONE but for these lines")
	case loss.Gone:
		notes = append(notes, "its last change is GONE, and this is from before")
	case !loss.Exact:
		notes = append(notes, "may not be exact")
	case !loss.Certain:
		notes = append(notes, "may lack a later edit")
	}
	if loss.Newer && loss.ID != "" && !loss.Fragment {
		notes = append(notes, "would replace newer work")
	}
	rest := strings.TrimSpace(loss.Command() + "  " + strings.Join(notes, "; "))
	return []string{pathname.Relative(v.folder, loss.Path), rest}
}

// unnamedRows are for the losses that no file's name is known for.
func (v lossView) unnamedRows() (rows [][]string) {
	add := func(format string, arguments ...any) {
		rows = append(rows, []string{fmt.Sprintf(format, arguments...)})
	}
	removals := v.Removals
	if v.most > 0 {
		removals = removals[:min(len(removals), 2)]
	}
	for _, note := range removals {
		add("%s  `%s`: %s", when(note.Cause.Time), term.Brief(note.Cause.Command, 40), note.Text)
	}
	if more := len(v.Removals) - len(removals); more > 0 {
		add("and %d more: `%s --all` lists them", more, v.command("lost"))
	}
	if v.most > 0 && len(v.Orphans) > 0 {
		add("git has %s staged once, with no name: `prewind lost --all` lists them", term.Count(len(v.Orphans), "file"))
		return rows
	}
	for _, orphan := range v.Orphans {
		data, _ := orphan.Read() // one that is too large to read shows no start
		add("%s  prewind show %s  staged, name unknown: %s", when(orphan.Time), orphan.Name(), term.Brief(string(data), 40))
	}
	return rows
}
