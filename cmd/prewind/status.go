package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/hook"
	"github.com/prewind/prewind/internal/install"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/term"
	"github.com/prewind/prewind/internal/workplace"
)

type statusJSON struct {
	Project  string            `json:"project"`
	On       bool              `json:"on"`
	Releases install.Releases  `json:"claude_code"`
	Hooks    []install.Hooks   `json:"hooks"`
	Mod      string            `json:"mod,omitempty"`
	Plugins  []string          `json:"marketplace_plugins"`
	HooksRan lastRunJSON       `json:"hooks_ran"`
	ModRan   lastRunJSON       `json:"mod_ran"`
	States   int               `json:"states"`
	LastSave *stateJSON        `json:"last_save,omitzero"`
	Excluded []omissionJSON    `json:"excluded"`
	Unsaved  []omissionJSON    `json:"unsaved"`
	Store    storeJSON         `json:"store"`
	Backups  []backupsJSON     `json:"backups"`
	Problems []install.Problem `json:"problems"`
}

type lastRunJSON struct {
	Here     time.Time `json:"here,omitzero"`
	Anywhere time.Time `json:"anywhere,omitzero"`
}

type omissionJSON struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
	Files  int    `json:"files,omitzero"`
}

type storeJSON struct {
	Path    string          `json:"path"`
	Bytes   int64           `json:"bytes"`
	Limit   int64           `json:"limit_bytes"`
	States  int             `json:"states"`
	Damaged []string        `json:"damaged"`
	Largest []largeFileJSON `json:"largest"`
}

type largeFileJSON struct {
	Path     string `json:"path"`
	Versions int    `json:"versions"`
	Bytes    int64  `json:"bytes"`
}

// backupsJSON is when Claude Code may delete a session's own backups.
type backupsJSON struct {
	Session string    `json:"session"`
	Expire  time.Time `json:"expire"`
}

func (a *app) status() *cobra.Command {
	command := &cobra.Command{
		Use:     "status",
		Short:   "Say whether prewind is saving your work here, and what to fix",
		Example: "  prewind status\n  prewind status --json",
		Args:    needs(0, 0),
	}
	version := withRelease(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		progress := term.StartProgress(os.Stderr, "Looking")
		s, err := findStatus(command.Context(), *version)
		progress.Done()
		if err != nil {
			return err
		}
		if a.json {
			return printJSON(s.statusJSON)
		}
		a.printStatus(s)
		return nil
	}
	return a.withJSON(command)
}

// status is the document, and what it is gathered from.
type status struct {
	statusJSON
	floor    gitfloor.Store
	folder   string
	project  string
	lastSave gitfloor.State
}

func findStatus(ctx context.Context, version string) (*status, error) {
	setup, err := findSetup()
	if err != nil {
		return nil, err
	}
	if setup.Releases, err = install.FindReleases(ctx, setup.Home.Dir, version); err != nil {
		return nil, err
	}
	s := &status{folder: setup.Folder, project: workplace.Project(setup.Folder)}
	if s.floor, err = gitfloor.DefaultStore(); err != nil {
		return nil, err
	}
	report := setup.Inspect()
	s.statusJSON = statusJSON{
		Project: pathname.Display(s.project), On: report.On, Releases: setup.Releases,
		Hooks: report.Hooks, Mod: report.Mod, Plugins: report.Plugins, Problems: report.Problems,
		HooksRan: s.lastRun(hook.Hooks), ModRan: s.lastRun(hook.Mod),
	}
	s.addStore(ctx)
	s.addOmissions(ctx)
	s.addSessions(setup.Home)
	return s, ctx.Err()
}

func (s *status) problem(fix, format string, arguments ...any) {
	s.Problems = append(s.Problems, install.Problem{What: fmt.Sprintf(format, arguments...), Fix: fix})
}

func (s *status) lastRun(part hook.Part) lastRunJSON {
	return lastRunJSON{hook.LastRun(s.floor, part, s.project), hook.LastRun(s.floor, part, "")}
}

func (s *status) addStore(ctx context.Context) {
	const mostLarge = 5
	all, damaged, err := s.floor.States(ctx, "")
	if err != nil {
		s.problem("Make it yours to read and write, or set PREWIND_FLOOR to another folder.", "The store cannot be read: %v.", err)
	}
	store := storeJSON{Path: s.floor.Dir, Bytes: s.floor.Size(), Limit: s.floor.Limits.StoreBytes, States: len(all), Damaged: damaged}
	large := s.floor.LargeFiles(all)
	for _, file := range large[:min(len(large), mostLarge)] {
		store.Largest = append(store.Largest, largeFileJSON{pathname.Display(file.Path), file.Versions, file.Bytes})
	}
	s.Store = store
	if own := gitfloor.OfProject(all, s.folder); len(own) > 0 {
		s.States, s.lastSave, s.LastSave = len(own), own[0], new(describeState(own[0]))
	}
	if len(damaged) > 0 {
		s.problem("prewind floor prune", "The store has %s. That costs no other state.", term.Count(len(damaged), "damaged state"))
	}
	if store.Bytes > store.Limit/10*9 {
		s.problem("List large files in .prewindignore, and erase them with: prewind floor forget PATH",
			"The store is near its limit, at which old states are deleted early.")
	}
}

func (s *status) addOmissions(ctx context.Context) {
	if workplace.TooWide(s.project) {
		s.problem("Start Claude Code in a project's folder.",
			"%s is no project. Only what commands name and tools edit is saved here.", s.Project)
	}
	omissions, _ := s.floor.Omissions(ctx, s.folder) // it fails only if it is cancelled
	var unsaved []string
	for _, o := range omissions {
		entry := omissionJSON{pathname.Display(o.Path), o.Reason, o.Files}
		if o.Chosen {
			s.Excluded = append(s.Excluded, entry)
		} else {
			s.Unsaved, unsaved = append(s.Unsaved, entry), append(unsaved, o.Path)
		}
	}
	if len(unsaved) > 0 {
		s.problem("Commit it, or keep a copy elsewhere. If it needs no saving, list it in .prewindignore.",
			"prewind cannot save %s.", someNames(unsaved, s.folder))
	}
}

// soon is how near to their expiry the backups are worth a warning.
const soon = 3 * 24 * time.Hour

func (s *status) addSessions(home claudecode.Home) {
	sessions, err := home.Sessions(s.folder)
	if err != nil {
		s.problem("Make that readable, or set CLAUDE_CONFIG_DIR.", "Claude Code's sessions cannot be read: %v.", err)
	}
	for _, session := range sessions {
		if !session.BackupsExpire.IsZero() {
			s.Backups = append(s.Backups, backupsJSON{session.ID, session.BackupsExpire})
		}
	}
	slices.SortStableFunc(s.Backups, func(a, b backupsJSON) int { return a.Expire.Compare(b.Expire) })
	if len(sessions) == 0 {
		return
	}
	newest := sessions[0]
	if !newest.BackupsExpire.IsZero() && time.Until(newest.BackupsExpire) < soon {
		s.problem("Raise cleanupPeriodDays in Claude Code's settings before you next start it.",
			"Claude Code may delete the newest session's backups from %s.", moment(newest.BackupsExpire))
	}
	if s.On && s.HooksRan.Here.IsZero() && s.missedSession(newest) {
		s.problem("Restart Claude Code, and trust this folder if it asks. Its /hooks shows what it has loaded.",
			"Claude Code was used here at %s, and the hooks have left no trace of running.", moment(newest.Modified))
	}
}

// missedSession reports whether a session of this project went on after the hooks were written, and nothing was saved for it.
func (s *status) missedSession(session claudecode.Summary) bool {
	if workplace.Project(pathname.From("", session.Folder)) != s.project || s.lastSave.Session == session.ID {
		return false
	}
	return slices.ContainsFunc(s.Hooks, func(h install.Hooks) bool {
		info, err := os.Stat(h.File)
		return err == nil && session.Modified.After(info.ModTime())
	})
}

func moment(at time.Time) string { return at.Local().Format(time.DateTime) }

func mebibytes(bytes int64) string { return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20)) }

func (a *app) printStatus(s *status) {
	switch {
	case !s.On:
		a.out.Line(term.Bad, "prewind is NOT saving your work in %s.", s.Project)
	case s.HooksRan.Here.IsZero():
		a.out.Line(term.Warn, "prewind is installed for %s, but has not been seen to run there yet.", s.Project)
	default:
		a.out.Line(term.Good, "prewind is saving your work in %s.", s.Project)
	}
	a.printFixes(s.Problems)
	store := s.Store
	a.out.Blank()
	a.out.Table(term.Plain, [][]string{
		{"Claude Code", s.releasesText()},
		{"Hooks, which save", s.hooksText()},
		{"Hooks last ran", s.HooksRan.text()},
		{"Mod, for /rewind", s.modText()},
		{"Mod last ran", s.ModRan.text()},
		{"Last save", s.lastSaveText()},
		{"Saved copies", fmt.Sprintf("%s of %s, %s, in %s", mebibytes(store.Bytes), mebibytes(store.Limit), term.Count(store.States, "state"), store.Path)},
		{"Claude Code's backups", s.backupsText()},
	})
	var largest [][]string
	for _, file := range store.Largest {
		largest = append(largest, []string{s.relative(file.Path), mebibytes(file.Bytes), term.Count(file.Versions, "version")})
	}
	a.section(term.Plain, "The largest saved files:", largest)
	a.section(term.Plain, "Excluded:", s.omissionRows(s.Excluded))
	a.section(term.Bad, "NOT saved:", s.omissionRows(s.Unsaved))
}

func (s *status) relative(shown string) string {
	return pathname.Relative(s.folder, pathname.From("", shown))
}

func (s *status) omissionRows(omissions []omissionJSON) (rows [][]string) {
	const most = 10
	for _, o := range omissions[:min(len(omissions), most)] {
		if o.Files > 0 {
			o.Reason = term.Count(o.Files, "file") + " in it, since for each " + o.Reason
		}
		rows = append(rows, []string{s.relative(o.Path), o.Reason})
	}
	if len(omissions) > most {
		rows = append(rows, []string{fmt.Sprintf("and %d more", len(omissions)-most), "--json has them all"})
	}
	return rows
}

// listOr joins some texts, or with none, gives another.
func listOr(texts []string, none string) string {
	if len(texts) == 0 {
		return none
	}
	return strings.Join(texts, "; ")
}

func (s *status) releasesText() string {
	var texts []string
	for _, release := range s.Releases {
		texts = append(texts, releaseText(release))
	}
	return listOr(texts, "its version is not known")
}

func (s *status) hooksText() string {
	texts := s.pluginTexts()
	for _, h := range s.Hooks {
		texts = append(texts, fmt.Sprintf("%s mode, in %s", h.Mode, h.File))
	}
	return listOr(texts, "not installed")
}

func (s *status) modText() string {
	texts := s.pluginTexts()
	if s.Mod != "" {
		texts = append(texts, "in "+s.Mod)
	}
	return listOr(texts, "not installed")
}

func (s *status) pluginTexts() (texts []string) {
	for _, id := range s.Plugins {
		texts = append(texts, "in the plugin "+id)
	}
	return texts
}

func (r lastRunJSON) text() string {
	switch {
	case !r.Here.IsZero():
		return moment(r.Here)
	case !r.Anywhere.IsZero():
		return "no record here; elsewhere " + moment(r.Anywhere)
	}
	return "no record"
}

func (s *status) lastSaveText() string {
	if s.LastSave == nil {
		return "none for this project"
	}
	return fmt.Sprintf("%s %s: %s, as %s (%s here)", moment(s.lastSave.Time), occasionText(s.lastSave),
		term.Count(s.lastSave.Files(), "file"), s.lastSave.ID, term.Count(s.States, "state"))
}

func (s *status) backupsText() string {
	switch len(s.Backups) {
	case 0:
		return "none for this folder"
	case 1:
		return "1 session's, which expire at " + moment(s.Backups[0].Expire)
	}
	first, last := s.Backups[0], s.Backups[len(s.Backups)-1]
	return fmt.Sprintf("%d sessions', which expire between %s and %s", len(s.Backups), moment(first.Expire), moment(last.Expire))
}
