package mod_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/hook"
	"github.com/prewind/prewind/internal/mod"
	"github.com/prewind/prewind/internal/scratch"
)

// pause is longer than the time in which a change counts as a command's by its date alone.
const pause = 1100 * time.Millisecond

func (d *desk) hook(event, fields string) {
	payload := fmt.Sprintf(`{"hook_event_name":%q,"session_id":%q,"prompt_id":%q,"cwd":%q%s}`, event, id, d.hookID, d.Project, fields)
	require.Empty(d.t, hook.Hook{Store: d.home.Floor}.Handle(d.t.Context(), strings.NewReader(payload)).Message)
}

func (d *desk) stayOpen() {
	scratch.Write(d.t, fmt.Sprintf("%s/sessions/%d.json", d.home.Dir, os.Getpid()), `{"sessionId": "`+id+`", "startedAt": 1}`)
}

func TestASaveAfterAScriptIsTheUsers(t *testing.T) {
	d := newDesk(t)
	d.byHand("echo 'rm notes.txt' > test.sh")
	d.turn("test", func() { d.Bash("sh test.sh"); d.byHand("sed -i.old s/^1$/first/ b.txt; rm b.txt.old") })
	d.byHand("echo second >> b.txt")
	line := d.rewind("2", func() {}, option(1))
	assert.Equal(t, "a.txt=a0 b.txt=first,second notes.txt=notes ", d.tree())
	assert.NotContains(t, line, "b.txt")
}

func TestWhatCameBeforeTheFirstEditGoesBackOnlyIfAScriptDidIt(t *testing.T) {
	d := newDesk(t)
	d.byHand("echo 'echo script >> b.txt' > test.sh")
	d.turn("test", func() {
		hook.NoteRun(d.home.Floor, hook.Hooks, d.Project)
		d.Bash("sh test.sh")
		d.byHand("echo mine >> a.txt")
		for _, name := range []string{"a.txt", "b.txt"} {
			d.hook("PreToolUse", fmt.Sprintf(`,"tool_name":"Write","tool_input":{"file_path":"%s/%s"}`, d.Project, name))
			d.Write(name, "claude\n")
		}
	})
	line := d.rewind("2", func() { d.byHand("printf 'a0\nmine\n' > a.txt; (seq 20; echo script) > b.txt") }, d.noQuestion)
	assert.Equal(t, "a.txt=a0,mine b.txt=1,20 notes.txt=notes ", d.tree())
	assert.NotContains(t, line, "NOT Claude's")
}

func TestASaveInTheMiddleOfALongCommandStays(t *testing.T) {
	for command, named := range map[string]bool{"npm test a.txt": true, "sleep 3": false} {
		d := newDesk(t)
		d.turn("test", func() {
			d.Bash("rm notes.txt")
			d.Meanwhile = func() {
				time.Sleep(pause)
				d.byHand("echo mine >> a.txt; echo mine > mine.txt")
				time.Sleep(pause)
			}
			d.Output(command, "")
			d.Meanwhile = nil
		})
		line := d.rewind("2", func() {}, option(1))
		assert.Equal(t, "a.txt=a0,mine b.txt=1,20 mine.txt=mine notes.txt=notes ", d.tree())
		assert.Equal(t, named, strings.Contains(line, "Left a.txt, mine.txt: that may be your own work"), line)
	}
}

func TestWhatALongCommandWritesAsItEndsGoesBack(t *testing.T) {
	d := newDesk(t)
	d.byHand("echo 'sleep 2.1; echo lock >> a.txt' > install.sh")
	d.Meanwhile = func() { d.RightAfter("a.txt") }
	d.turn("install", func() { d.Bash("sh install.sh") })
	d.rewind("2", func() {}, option(1))
	assert.Equal(t, "a.txt=a0 b.txt=1,20 notes.txt=notes ", d.tree())
}

func TestWhatABackgroundCommandWritesLaterGoesBack(t *testing.T) {
	d := newDesk(t)
	d.stayOpen()
	d.turn("start", func() {
		d.Background("sleep 1; echo late > a.txt; rm notes.txt; sleep 99")
		d.Background("./export --to made.txt")
	})
	time.Sleep(pause)
	d.byHand("echo late > a.txt; rm notes.txt; echo x > made.txt; echo unsure >> b.txt")
	line := d.rewind("2", func() {}, option(1))
	assert.Equal(t, "a.txt=a0 b.txt=1,unsure notes.txt=notes ", d.tree())
	assert.Contains(t, line, "Left b.txt: that may be your own work, done while a command ran. To see them all, or undo one: prewind restore 2 [FILE].")
}

func TestABackgroundCommandIsNotBlamedOnceItHasEnded(t *testing.T) {
	d := newDesk(t)
	d.stayOpen()
	var finish func()
	d.turn("start", func() { finish = d.Background("npm install") })
	time.Sleep(pause)
	d.byHand("echo lock >> a.txt")
	d.RightAfter("a.txt")
	finish()
	d.save(gitfloor.AtTurnEnd)
	d.byHand("echo mine >> b.txt")
	line := d.rewind("2", func() {}, option(1))
	assert.Equal(t, "a.txt=a0 b.txt=1,mine notes.txt=notes ", d.tree())
	assert.NotContains(t, line, "b.txt")
}

func TestWithNothingToAskALineStillNamesWhatIsLeft(t *testing.T) {
	d := newDesk(t)
	d.stayOpen()
	d.turn("start", func() { d.Background("npm run dev") })
	time.Sleep(pause)
	d.byHand("echo unsure >> b.txt")
	reply := d.request(mod.Request{Event: mod.Rewinding, Prompt: "2"})
	assert.Empty(t, reply.Question)
	assert.Contains(t, fmt.Sprint(reply.Lines), "Left b.txt")
}

func TestASaveWhileACommandWaitsToBeRefusedStays(t *testing.T) {
	for message, want := range map[string]string{"The user doesn't want to proceed with this tool use.": "a0,x", "Exit code 1": "a0"} {
		d := newDesk(t)
		d.turn("fix", func() {
			d.Bash("rm notes.txt")
			d.Meanwhile = func() { d.byHand("echo x >> a.txt") }
			d.Fail("sed -i '$a x' a.txt && false", message)
			d.Meanwhile = nil
		})
		d.rewind("2", func() {}, option(1))
		assert.Equal(t, "a.txt="+want+" b.txt=1,20 notes.txt=notes ", d.tree(), message)
	}
}

func TestASaveWhileACommandWaitsToBeAllowedStays(t *testing.T) {
	const command = "sed -i.old 's/^1$/claude/' b.txt"
	d := newDesk(t)
	d.turn("fix", func() {
		d.Bash("rm notes.txt")
		d.Meanwhile = func() {
			d.byHand("echo mine >> b.txt")
			d.request(mod.Request{Event: mod.Allowed, Command: command})
			d.byHand(command + "; rm b.txt.old")
		}
		d.Output(command, "")
		d.Meanwhile = nil
	})
	line := d.rewind("2", func() {}, option(1))
	assert.Equal(t, "a.txt=a0 b.txt=claude,mine notes.txt=notes ", d.tree())
	assert.Contains(t, line, "NOT put back: b.txt")
}

func TestWhatAScriptBringsWithAnOldDateIsNamed(t *testing.T) {
	d := newDesk(t)
	d.byHand("echo 'mv a.txt moved.txt; cp -p b.txt copy.txt' > move.sh; touch -t 202001010000 a.txt b.txt")
	d.turn("move", func() { d.Bash("sh move.sh") })
	line := d.rewind("2", func() {}, option(1))
	assert.Contains(t, line, "Also put back a.txt. Left copy.txt, moved.txt: ")
}

func TestWhatAScriptWroteTwiceGoesBack(t *testing.T) {
	d := newDesk(t)
	d.byHand("echo 'echo g >> gen.txt' > gen.sh")
	d.turn("generate", func() {
		for range 2 {
			d.hook("PreToolUse", `,"tool_name":"Bash","tool_input":{"command":"sh gen.sh"}`)
			d.Bash("sh gen.sh")
		}
	})
	line := d.rewind("2", func() {}, option(1))
	assert.Equal(t, "a.txt=a0 b.txt=1,20 notes.txt=notes ", d.tree(), line)
}

func TestWhatAJobMayHaveWrittenLaterIsNamed(t *testing.T) {
	for command, named := range map[string]bool{"nohup sh build.sh &": true, "sh build.sh": false, "sleep 9 &": false} {
		d := newDesk(t)
		d.turn("build", func() { d.Bash("rm notes.txt"); d.Output(command, "") })
		d.byHand("sleep 0.1; echo built >> a.txt; echo built > out.txt")
		line := d.rewind("2", func() {}, option(1))
		assert.Equal(t, "a.txt=a0,built b.txt=1,20 notes.txt=notes out.txt=built ", d.tree())
		assert.Equal(t, named, strings.Contains(line, "Left a.txt, out.txt: "), line)
	}
}
