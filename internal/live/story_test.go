package live

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/prewind/prewind/internal/release"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/plugin"
	"github.com/prewind/prewind/restore"
)

func newModDesk(t *testing.T) desk { return withMod(t, newDesk(t, "{}")) }

func withMod(t *testing.T, d desk) desk {
	if release.Before(claudeVersion(t), plugin.Since) {
		t.Skip("mods load from " + plugin.Since)
	}
	return d
}

func TestStoryRewindUndoesShellChanges(t *testing.T) {
	for _, action := range []restore.Action{restore.CodeAndConversation, restore.Code} {
		t.Run(string(action), func(t *testing.T) {
			d := newModDesk(t)
			term := d.open()
			term.say("warm up")
			term.say("tidy", d.write("a.txt", "a1"), bash("rm notes.txt; echo x > made.txt"), subagent(d.write("b.txt", "b1")))
			d.sh("echo mine > mine.txt; echo mine >> a.txt")
			term.rewindByKeys("tidy", action)
			d.expectFiles("a.txt", "a0", "b.txt", "b0", "notes.txt", "notes", "made.txt", gone, "mine.txt", "mine")
			term.expect("NOT Claude's")
			d.sh("prewind undo --yes")
			d.expectFiles("a.txt", "a1\nmine", "b.txt", "b1", "notes.txt", gone, "made.txt", "x")
		})
	}
}

func TestStoryRewindOfAShellOnlyTurn(t *testing.T) {
	d := newModDesk(t)
	term := d.open()
	term.say("warm up")
	term.say("tidy", bash("rm notes.txt"))
	term.rewind("tidy", restore.Conversation)
	d.expectFiles("notes.txt", "notes")
}

func TestStoryConversationOnlyTouchesNoFile(t *testing.T) {
	d := newModDesk(t)
	term := d.open()
	term.say("warm up")
	term.say("tidy", d.write("a.txt", "a1"), bash("rm notes.txt"))
	term.rewind("tidy", restore.Conversation)
	d.expectFiles("a.txt", "a1", "notes.txt", gone)
}

func TestStoryHandSaveDuringAScript(t *testing.T) {
	d := newModDesk(t)
	d.sh("echo 'echo early > early.txt; sleep 6; echo b1 > b.txt' > build.sh")
	term := d.open()
	term.say("warm up")
	done := term.send("build", d.write("a.txt", "a1"), bash("sh build.sh"))
	d.await("early.txt")
	d.sh("sleep 3; echo mine >> notes.txt")
	d.expectFiles("b.txt", "b0") // the script still runs
	term.awaitTurn(done)
	d.expectFiles("b.txt", "b1")
	term.rewind("build", restore.CodeAndConversation)
	term.expect("Also put back")
	d.expectFiles("a.txt", "a0", "early.txt", gone, "b.txt", "b0", "notes.txt", "notes\nmine")
}

func TestStoryHandSaveDuringAPermissionPrompt(t *testing.T) {
	for answer, want := range map[string]string{"Enter": "b1\nmine", "Escape": "b0\nmine"} {
		t.Run(answer, func(t *testing.T) {
			d := withMod(t, newDesk(t, `{"permissions": {"ask": ["Bash(sed:*)"]}}`))
			term := d.open()
			term.say("warm up")
			term.send("tune", d.write("a.txt", "a1"), bash("sed -i 's/^b0$/b1/' b.txt"))
			term.expect("Do you want")
			d.sh("sleep 2; echo mine >> b.txt; sleep 2")
			term.press(answer)
			time.Sleep(4 * time.Second) // a refusal ends the turn with no word from the model
			term.rewind("tune", restore.CodeAndConversation)
			term.expect("prewind undo")
			d.expectFiles("a.txt", "a0", "b.txt", want)
		})
	}
}

func TestStoryBackgroundCommandAfterItsTurn(t *testing.T) {
	d := newModDesk(t)
	d.sh("echo 'until test -e ~/go; do sleep 0.1; done; echo b1 > b.txt; echo late > late.txt' > build.sh")
	term := d.open()
	term.say("warm up")
	term.say("build", d.write("a.txt", "a1"), use("Bash", toolInput{Command: "sh build.sh", Background: new(true)}))
	d.sh("sleep 2; echo mine > mine.txt; sleep 3; touch ~/go")
	d.await("late.txt")
	term.expect("completed")
	time.Sleep(2 * time.Second) // the news starts a turn of its own
	term.rewind("build", restore.CodeAndConversation)
	term.expect("Also put back")
	d.expectFiles("a.txt", "a0", "b.txt", "b0", "late.txt", gone, "mine.txt", "mine")
	d.sh("prewind undo --yes")
	d.expectFiles("a.txt", "a1", "b.txt", "b1", "late.txt", "late")
}

func TestStoryBackgroundSubagentAfterItsTurn(t *testing.T) {
	d := newModDesk(t)
	term := d.open()
	term.say("warm up")
	turnEnded := make(chan struct{})
	agent := term.backgroundAgent(meanwhile(func() { <-turnEnded }), d.write("b.txt", "b1"), bash("rm notes.txt; echo late > late.txt"))
	term.say("tidy", d.write("a.txt", "a1"), agent)
	d.sh("echo mine > mine.txt; sleep 2")
	close(turnEnded)
	d.await("late.txt")
	time.Sleep(4 * time.Second) // it ends, and the news starts a turn of its own
	term.rewind("tidy", restore.CodeAndConversation)
	term.expect("Also put back")
	d.expectFiles("a.txt", "a0", "b.txt", "b0", "notes.txt", "notes", "late.txt", gone, "mine.txt", "mine")
	d.sh("prewind undo --yes")
	d.expectFiles("a.txt", "a1", "b.txt", "b1", "notes.txt", gone, "late.txt", "late")
}

func TestStoryWorktreeRemovedAtExit(t *testing.T) {
	const mine = ".claude/worktrees/w/mine.txt"
	d := newModDesk(t)
	term := d.open()
	term.say("move", use("EnterWorktree", toolInput{Name: "w"}))
	d.sh("sleep 2; echo mine > " + mine)
	term.enter("/exit")
	term.expect("Remove worktree")
	time.Sleep(time.Second) // a question takes no keys at first
	term.press("Down", "Enter")
	term.awaitExit()
	d.expectFiles(mine, gone)
	assert.Contains(t, d.sh("prewind lost"), "mine.txt")
	d.sh("prewind recover --yes " + mine)
	d.expectFiles(mine, "mine")
}

func TestStorySlashCommandPutsTheLossBack(t *testing.T) {
	d := newModDesk(t)
	term := d.open()
	term.say("tidy", bash("rm note*"))
	term.enter("/prewind")
	term.expect("1. Put back notes.txt")
	time.Sleep(time.Second) // a question takes no keys at first
	term.press("Enter")
	term.expect("prewind undo")
	d.expectFiles("notes.txt", "notes")
}

func TestStoryRewindWorksWithoutTheProgram(t *testing.T) {
	d := newModDesk(t)
	term := d.open()
	term.say("warm up")
	term.say("tidy", d.write("a.txt", "a1"))
	d.sh("rm ~/bin/prewind")
	term.rewind("tidy", restore.CodeAndConversation)
	d.expectFiles("a.txt", "a0")
	term.expect("did not run")
}

// withAndWithoutMod runs a story that the hooks alone must also bring to a good end.
func withAndWithoutMod(t *testing.T, story func(desk)) {
	t.Run("mod", func(t *testing.T) { story(newModDesk(t)) })
	t.Run("hooks", func(t *testing.T) {
		d := newDesk(t, "{}")
		d.sh("rm -rf ~/.claude/skills/prewind")
		story(d)
	})
}

func TestStoryHandEditOvernight(t *testing.T) {
	withAndWithoutMod(t, func(d desk) {
		term := d.open()
		term.say("warm up")
		term.say("tune", d.write("a.txt", "a1"), d.write("new.txt", "new"))
		term.exit()
		d.sh("echo mine >> a.txt")
		term = d.open("--continue")
		term.rewind("tune", restore.Code)
		d.expectFiles("a.txt", "a0", "new.txt", gone)
		term.exit()
		d.sh("prewind undo --yes")
		d.expectFiles("a.txt", "a1\nmine", "new.txt", "new")
	})
}

func TestStoryHandEditAfterCd(t *testing.T) {
	withAndWithoutMod(t, func(d desk) {
		term := d.open()
		term.say("tune", d.write("a.txt", "a1"), pause(2), bash("cd sub && ls"), pause(2))
		d.sh("echo mine >> a.txt; sleep 3")
		term.rewind("tune", restore.Code)
		d.expectFiles("a.txt", "a0")
		term.exit()
		d.sh("prewind undo --yes")
		d.expectFiles("a.txt", "a1\nmine")
	})
}

func TestStoryPromptTypedAhead(t *testing.T) {
	d := newDesk(t, "{}")
	term := d.open()
	term.say("warm up")
	d.sh("echo mine >> b.txt")
	term.send("first", d.write("c.txt", "c"), pause(6))
	time.Sleep(3 * time.Second)
	term.say("typed ahead", bash("git checkout -- . && rm notes.txt"))
	term.exit()
	d.sh("prewind restore 3 --yes")
	d.expectFiles("b.txt", "b0\nmine", "notes.txt", "notes", "c.txt", "c")
}

func TestStoryTwoSessionsInOneFolder(t *testing.T) {
	d := newDesk(t, "{}")
	one, other := d.open(), d.open()
	one.say("warm up")
	one.say("bad change", bash("sed -i s/a0/bad/ a.txt"))
	other.say("warm up")
	other.say("new page", d.write("page.txt", "page"))
	assert.Contains(t, d.sh("! prewind restore 2 --yes"), "several sessions")
	one.enter("!prewind restore 2 --yes")
	one.expect("prewind undo")
	d.expectFiles("a.txt", "a0", "page.txt", "page")
}

func TestStorySessionInAWorktree(t *testing.T) {
	d := newDesk(t, "{}")
	term := d.open()
	term.say("move", use("EnterWorktree", toolInput{Name: "w"}), bash("echo work > n.txt"))
	term.say("tidy", bash("rm n.txt"))
	d.sh("prewind restore 2 --yes")
	d.expectFiles(".claude/worktrees/w/n.txt", "work")
}

func TestStoryLargeFileStopsNoCommand(t *testing.T) {
	d := newDesk(t, "{}")
	d.sh("truncate -s 300M data.bin; echo 'echo ran > ran.txt' > run.sh")
	d.open().say("run it", bash("sh run.sh"))
	d.expectFiles("ran.txt", "ran")
}

func TestStoryOtherHooksKeepTheirWatch(t *testing.T) {
	d := newDesk(t, `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "cat ~/watch.json"}]}],
		"FileChanged": [{"hooks": [{"type": "command", "command": "cat >> ~/changed"}]}]}}`)
	scratch.Write(t, filepath.Join(d.home, "watch.json"),
		fmt.Sprintf(`{"hookSpecificOutput": {"hookEventName": "SessionStart", "watchPaths": [%q]}}`, filepath.Join(d.project, "b.txt")))
	d.open().say("tune", d.write("a.txt", "a1"), pause(3))
	assert.Contains(t, d.sh("echo mine >> b.txt; sleep 4; cat ~/changed"), "b.txt")
}

// It matters most on releases before 2.1.101, which ignore a settings file that has an event that they do not know.
func TestStorySettingsStayInForce(t *testing.T) {
	d := newDesk(t, `{"env": {"MARK": "read"}}`)
	d.open().say("mark", bash("echo $MARK > mark.txt"))
	d.expectFiles("mark.txt", "read")
}
