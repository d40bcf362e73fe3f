package mod_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/claudecode"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/fake"
	"github.com/prewind/prewind/internal/mod"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/internal/sibling"
	"github.com/prewind/prewind/recovery"
)

var floorInternals = gitfloor.Internal(sibling.Key{})

const id = "11111111-0000-4000-8000-000000000000"

// desk is a session with the floor on. a.txt and b.txt are committed, and notes.txt is untracked.
type desk struct {
	*fake.Session
	t      testing.TB
	home   claudecode.Home
	hookID string
}

func newDesk(t *testing.T) *desk { return deskWith(t, "true") }

func deskWith(t testing.TB, setup string) *desk {
	dir := scratch.Isolate(t)
	d := &desk{Session: fake.New(t, dir, id), t: t, home: claudecode.Home{Dir: dir + "/.claude", Floor: gitfloor.Store{Dir: dir + "/store"}}}
	d.byHand(setup + "; echo a0 > a.txt; seq 20 > b.txt; git init -qb main; git add -A; git commit -qm base; echo notes > notes.txt")
	d.turn("warm up", func() {})
	return d
}

func (d *desk) byHand(command string) string {
	return scratch.Shell(d.t, d.Project, "sleep 0.02; "+command)
}

func (d *desk) save(occasion gitfloor.Occasion) {
	_, err := d.home.Floor.Save(d.t.Context(), gitfloor.Label{Occasion: occasion, Project: d.Project, Session: id, Prompt: d.hookID})
	require.NoError(d.t, err)
}

func (d *desk) turn(text string, work func()) {
	d.hookID = d.Prompt(text)
	d.save(gitfloor.AtPrompt)
	work()
	d.save(gitfloor.AtTurnEnd)
	d.Flush()
}

func (d *desk) request(r mod.Request) mod.Reply {
	r.Session, r.Folder = id, d.Project
	reply, err := mod.Handle(d.t.Context(), d.home, r)
	require.NoError(d.t, err)
	return reply
}

// rewind goes back to a prompt in the conversation. restore is what Claude Code does to the files meanwhile.
func (d *desk) rewind(prompt string, restore func(), answer func(mod.Reply) *string) string {
	before := d.request(mod.Request{Event: mod.Rewinding, Prompt: prompt, State: d.request(mod.Request{Event: mod.Opened}).State})
	restore()
	return strings.Join(d.request(mod.Request{Event: mod.Rewound, Prompt: prompt, State: before.State, Answer: answer(before)}).Lines, "\n")
}

func (d *desk) noQuestion(reply mod.Reply) *string {
	require.Empty(d.t, reply.Question)
	return nil
}

func option(number int) func(mod.Reply) *string {
	return func(reply mod.Reply) *string { return &reply.Options[number-1] }
}

// tree has each file's first and last lines.
func (d *desk) tree() string {
	return d.byHand(`for f in *.txt; do printf '%s=%s ' "$f" "$(sed -n '1p;$p' "$f" | uniq | paste -sd, -)"; done`)
}

func (d *desk) undo() {
	undo, err := recovery.PlanUndo(d.t.Context(), d.home, d.Project)
	require.NoError(d.t, err)
	_, problems, err := d.home.Floor.Apply(d.t.Context(), undo.Plan, undo.Of)
	require.NoError(d.t, err)
	require.Empty(d.t, problems)
}

func (d *desk) expectNothingToUndo() {
	_, err := recovery.PlanUndo(d.t.Context(), d.home, d.Project)
	require.ErrorIs(d.t, err, gitfloor.ErrNothingToUndo)
}

func TestTheRestGoesBackWithTheCodeAndOneUndoUndoesAll(t *testing.T) {
	d := newDesk(t)
	d.turn("tidy", func() {
		d.Write("a.txt", "a1\n")
		d.Bash("rm notes.txt; echo x > made.txt")
		d.Agent(func() { d.Write("b.txt", "b1\n") })
	})
	d.byHand("echo mine > mine.txt; echo mine >> a.txt")
	before := d.tree()
	line := d.rewind("2", func() { d.byHand("echo a0 > a.txt") }, d.noQuestion)
	assert.Equal(t, "a.txt=a0 b.txt=1,20 mine.txt=mine notes.txt=notes ", d.tree())
	assert.Equal(t, "Also put back b.txt, notes.txt. Removed made.txt, which came later. "+
		"It overwrote changes that were NOT Claude's in a.txt. To undo it all: prewind undo", line)
	d.undo()
	assert.Equal(t, before, d.tree())
	d.expectNothingToUndo()
}

func TestNoFileChangesIfTheUserKeptTheCode(t *testing.T) {
	d := newDesk(t)
	d.turn("tidy", func() { d.Write("a.txt", "a1\n"); d.Bash("rm notes.txt") })
	before := d.tree()
	assert.Empty(t, d.rewind("2", func() {}, d.noQuestion))
	assert.Equal(t, before, d.tree())
	d.expectNothingToUndo()
}

func TestATurnOfCommandsAloneIsAskedAbout(t *testing.T) {
	for answer, want := range map[int]string{1: "a.txt=a0 b.txt=1,20 notes.txt=notes ", 2: "a.txt=a0 b.txt=1,20 "} {
		d := newDesk(t)
		d.turn("tidy", func() { d.Bash("rm notes.txt") })
		d.rewind("2", func() {}, option(answer))
		assert.Equal(t, want, d.tree())
	}
}

func TestTheUsersChangesStay(t *testing.T) {
	d := newDesk(t)
	d.turn("tidy", func() { d.Bash("sed -i.old s/^1$/one/ b.txt; rm b.txt.old"); d.Bash("echo x > made.txt") })
	d.byHand("echo mine >> b.txt; echo mine > made.txt; rm a.txt")
	line := d.rewind("2", func() {}, option(1))
	assert.Equal(t, "b.txt=1,mine made.txt=mine notes.txt=notes ", d.tree())
	assert.Contains(t, line, "NOT put back: made.txt")
}

func TestWhatACommandDidBeforeTheFirstEditGoesBackToo(t *testing.T) {
	d := newDesk(t)
	d.turn("tidy", func() { d.Bash("echo shell >> a.txt"); d.Write("a.txt", "a1\n") })
	d.rewind("2", func() { d.byHand("printf 'a0\nshell\n' > a.txt") }, d.noQuestion)
	assert.Equal(t, "a0\n", scratch.Read(t, d.Project+"/a.txt"))
	d.undo()
	assert.Equal(t, "a1\n", scratch.Read(t, d.Project+"/a.txt"))
}

func TestFilesThatCameWithAnotherBranchStay(t *testing.T) {
	d := newDesk(t)
	d.byHand("git checkout -qb other; echo other > b.txt; git commit -qam other; git checkout -q main; sleep 1")
	d.turn("switch", func() { d.Bash("git checkout -q other"); d.Bash("rm notes.txt") })
	d.rewind("2", func() {}, option(1))
	assert.Equal(t, "a.txt=a0 b.txt=other notes.txt=notes ", d.tree())
}

func TestARestoreOfTheCodeAloneAsksWhichPromptIfThatMatters(t *testing.T) {
	for answer, want := range map[int]string{1: "a.txt=a0 b.txt=1,20 ", 2: "a.txt=a0 b.txt=1,20 notes.txt=notes ", 4: "a.txt=a0 "} {
		d := newDesk(t)
		d.turn("first", func() { d.Bash("rm notes.txt") })
		d.turn("tidy", func() { d.Write("a.txt", "a1\n"); d.Bash("rm b.txt") })
		closed := mod.Request{Event: mod.Closed, State: d.request(mod.Request{Event: mod.Opened}).State}
		d.byHand("echo a0 > a.txt")
		closed.Answer = option(answer)(d.request(closed))
		d.request(closed)
		assert.Equal(t, want, d.tree(), *closed.Answer)
		d.undo()
		assert.Equal(t, "a.txt=a1 ", d.tree())
	}
}

func TestAnEditWhileADialogIsOpenIsNoRewind(t *testing.T) {
	d := newDesk(t)
	d.turn("tidy", func() { d.Write("a.txt", "a1\n"); d.Bash("rm notes.txt") })
	state := d.request(mod.Request{Event: mod.Opened}).State
	d.byHand("echo mine > a.txt")
	assert.Equal(t, mod.Reply{}, d.request(mod.Request{Event: mod.Closed, State: state}))
	assert.Equal(t, "a.txt=mine b.txt=1,20 ", d.tree())
}

func TestUndoTakesBackARewindThatOnlyTheHooksSaw(t *testing.T) {
	d := newDesk(t)
	d.turn("tune", func() { d.Write("a.txt", "a1\n"); d.Write("new.txt", "new\n") })
	d.byHand("echo mine >> a.txt")
	d.save(gitfloor.OnFileChange)
	d.byHand("echo a0 > a.txt; rm new.txt")
	d.undo()
	assert.Equal(t, "a.txt=a1,mine b.txt=1,20 new.txt=new notes.txt=notes ", d.tree())
	d.expectNothingToUndo()
}

func TestTheCommandOffersWhatWasLost(t *testing.T) {
	d := newDesk(t)
	d.byHand(`echo x > "$(printf 'note\033[2J.txt')"`)
	d.turn("tidy", func() { d.Bash("rm note*") })
	reply := d.request(mod.Request{Event: mod.Asked})
	assert.Contains(t, strings.Join(reply.Lines, "\n"), "Lost: notes.txt, deleted by Bash `rm note*`, in prompt 2.")
	assert.NotContains(t, fmt.Sprint(reply), "\033")
	d.request(mod.Request{Event: mod.Asked, Answer: new("something else")})
	assert.NoFileExists(t, d.Project+"/notes.txt")
	d.request(mod.Request{Event: mod.Asked, Answer: option(1)(reply)})
	assert.Equal(t, "notes\n", scratch.Read(t, d.Project+"/notes.txt"))
}

func TestARestoreLeavesARunningSessionsWorkUnlessItIsNamed(t *testing.T) {
	d := newDesk(t)
	d.turn("bad change", func() { d.Bash("echo bad > a.txt") })
	other := fake.New(t, d.Home, "other")
	other.Prompt("new page")
	other.Output("ls", "") // so that its next call has an id of its own
	other.Write("page.txt", "page\n")
	other.Flush()
	scratch.Write(t, fmt.Sprintf("%s/sessions/%d.json", d.home.Dir, os.Getpid()), `{"sessionId": "other"}`)
	d.home.Current = id
	t.Chdir(d.Project)
	session, err := claudecode.Open(t.Context(), claudecode.Options{Home: d.home})
	require.NoError(t, err)
	require.Equal(t, id, session.ID, "the session that it runs in, although another is newer")
	turn, err := recovery.OpenTurn(t.Context(), session, session.State.Prompts()[1])
	require.NoError(t, err)
	for named, want := range map[string]string{".": "/a.txt", "page.txt": "/page.txt"} {
		plan, err := turn.PlanRestore(t.Context(), recovery.AtStart, []string{strings.TrimSuffix(d.Project+"/"+named, "/.")})
		require.NoError(t, err)
		require.Len(t, plan.Changes, 1)
		assert.Equal(t, d.Project+want, plan.Changes[0].Path)
	}
}

func TestARewindThatWasUndoneCanBeMadeAgain(t *testing.T) {
	d := newDesk(t)
	d.turn("tidy", func() { d.Write("a.txt", "a1\n"); d.Bash("rm notes.txt b.txt; echo x > made.txt") })
	for range 3 {
		line := d.rewind("2", func() { d.byHand("echo a0 > a.txt") }, d.noQuestion)
		require.Equal(t, "a.txt=a0 b.txt=1,20 notes.txt=notes ", d.tree(), line)
		d.undo()
		require.Equal(t, "a.txt=a1 made.txt=x ", d.tree())
	}
}

func TestACheckoutWhileADialogIsOpenIsAskedAbout(t *testing.T) {
	for answer, want := range map[int]string{1: "a.txt=a0 b.txt=1,20 made.txt=x ", 2: "a.txt=a0 b.txt=1,20 notes.txt=notes "} {
		d := newDesk(t)
		d.turn("tidy", func() { d.Write("a.txt", "a1\n"); d.Bash("rm notes.txt; echo x > made.txt") })
		closed := mod.Request{Event: mod.Closed, State: d.request(mod.Request{Event: mod.Opened}).State}
		d.byHand("git checkout -q a.txt")
		closed.At = time.Now().Add(2 * time.Second)
		closed.Answer = option(answer)(d.request(closed))
		d.request(closed)
		assert.Equal(t, want, d.tree(), *closed.Answer)
	}
}

func TestAFileThatACommandMadeAndCommittedIsNotPassedOver(t *testing.T) {
	d := newDesk(t)
	d.turn("tidy", func() { d.Bash("rm notes.txt"); d.Bash("echo x > x.txt; git add -A; git commit -qm x") })
	assert.Regexp(t, "(Removed|NOT put back:) x.txt", d.rewind("2", func() {}, option(1)))
}

func TestTheLineSaysWhereToUndoInAWorktree(t *testing.T) {
	d := newDesk(t)
	d.byHand("echo .claude > .git/info/exclude; git worktree add -q .claude/worktrees/w")
	d.turn("tidy", func() { d.Bash("rm notes.txt") })
	tree := d.Project + "/.claude/worktrees/w"
	reply, err := mod.Handle(t.Context(), d.home, mod.Request{Event: mod.Rewound, Session: id, Folder: tree, Prompt: "2", Answer: new("Yes, put them back")})
	require.NoError(t, err)
	assert.Contains(t, fmt.Sprint(reply.Lines), "prewind undo, in ")
}

func TestASubagentThatOutlastsItsTurnIsStillTheSessions(t *testing.T) {
	d := newDesk(t)
	d.turn("tidy", func() {
		d.Agent(func() {
			d.Meanwhile = func() { d.save(gitfloor.AtTurnEnd) }
			d.Write("b.txt", "b1\n")
			d.Meanwhile = nil
		})
	})
	d.rewind("2", func() {}, option(1))
	assert.Equal(t, "a.txt=a0 b.txt=1,20 notes.txt=notes ", d.tree())
}

func TestAWorktreeIsSavedBeforeExitCanRemoveIt(t *testing.T) {
	d := newDesk(t)
	tree := d.Project + "/.claude/worktrees/w"
	d.byHand("git worktree add -q -b worktree-w " + tree + "; echo mine > " + tree + "/mine.txt")
	assert.Empty(t, d.request(mod.Request{Event: mod.Removing, Worktree: tree}).Lines)
	assert.True(t, floorInternals.Holds(d.home.Floor, tree+"/mine.txt"))
}
