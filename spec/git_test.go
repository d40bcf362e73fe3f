//go:build unix

package spec_test

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/coverage"
	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/spec"
)

var gitSeeds = flag.Int("git-seeds", 6, "how many sessions to play against real git and the real gate")

// TestAgainstGitAndTheGate plays random commands both in the model and on real files.
func TestAgainstGitAndTheGate(t *testing.T) {
	scratch.Isolate(t)
	for seed := range *gitSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			p := newPair(t, seed)
			for range 6 {
				p.step()
			}
			then := p.moment
			p.play("prompt")
			for range 24 {
				p.step()
			}
			p.checkCoverage(then.State.Disk())
		})
	}
}

// TestWhatIsInGitsWay covers cases that random commands seldom reach.
func TestWhatIsInGitsWay(t *testing.T) {
	scratch.Isolate(t)
	for _, lines := range []string{
		"rm -rf d; echo mine > d; git reset --hard",
		"rm a; mkdir a && echo mine > a/x; git checkout .",
		"rm a; commit; echo mine > a; git checkout HEAD~1 -- a",
		"git checkout -b topic; rm a; commit; echo mine > a; git checkout main; git reset --hard main",
		"git checkout -b topic; rm a && echo a > .gitignore; commit; echo mine > a; git checkout main",
		"git checkout -b topic; echo new > a; commit; echo mine >> d/b; git checkout main; git checkout topic a; git checkout topic",
	} {
		p := newPair(t, 0)
		for line := range strings.SplitSeq(lines, "; ") {
			if line == "commit" {
				p.commit("")
			} else {
				p.command(line)
			}
		}
	}
}

// pair is a model and a real repository that are kept in step.
type pair struct {
	*testing.T
	random  *rand.Rand
	moment  spec.Moment
	project string
	store   gitfloor.Store
	// log is the scenario so far.
	log string
}

func newPair(t *testing.T, seed int) *pair {
	dir := scratch.Dir(t)
	p := &pair{T: t, random: rand.New(rand.NewPCG(uint64(seed), 0)), project: dir + "/project", store: gitfloor.Store{Dir: dir + "/floor"}}
	scratch.Shell(t, dir, "git init -q -b main project")
	p.play("prompt")
	p.command("echo start > a && mkdir -p d && echo start > d/b")
	p.commit("")
	return p
}

func (p *pair) pick(choices ...string) string { return choices[p.random.IntN(len(choices))] }

func (p *pair) path() string {
	return p.pick("a", "a", "c", "d/b", "d/b", "d/e", "d", ".env", "d/.env", "dist/app.js", "x.log", "node_modules/m/i.js")
}

func (p *pair) step() {
	revision, branch := p.pick("HEAD", "HEAD~1", "HEAD^^", "main", "topic"), p.pick("main", "topic")
	switch p.random.IntN(10) {
	case 0:
		p.commit(p.pick("", "."))
	case 1:
		p.commit(p.pick("", p.path()))
	case 2, 3, 4:
		p.command(p.pick("git reset --hard", "git reset --hard "+revision, "git checkout .", "git checkout -- "+p.path(), "git restore "+p.path(),
			"git checkout "+revision+" -- "+p.path(), "git checkout -b topic", "git checkout "+branch, "git checkout "+branch, "git clean -fd", "git clean -fdx"))
	case 5:
		name := p.path()
		if place, _ := p.moment.State.Disk().Stat(spec.Absolute(name)); place.Node.Kind == checkpoint.File {
			p.checkGate("sed "+name+" new", "sed -i s/v/w/ "+name)
			p.checkGate(`bash "npm install" does rm `+name, "npm install")
		}
		p.command(p.plain() + " && " + p.plain())
	default:
		p.command(p.plain())
	}
}

func (p *pair) plain() string {
	from, to := p.path(), p.path()
	folder := ""
	if path.Dir(to) != "." {
		folder = "mkdir -p " + path.Dir(to) + " && "
	}
	write := fmt.Sprintf("%secho v%d > %s", folder, p.random.IntN(1000), to)
	return p.pick(write, write, write, folder+"echo more >> "+to, folder+"touch "+to, "rm -rf "+from, "rm -rf "+path.Base(from)+" "+to,
		folder+"mv "+from+" "+to, folder+"cp "+from+" "+to, "chmod 755 "+from, "rm -f link && ln -s a link",
		"echo "+p.pick(".env", "/.env", "dist/", `"*.log"`, "node_modules", `"!.env"`, "d")+" >> .gitignore", `mkdir -p d && echo "!.env" > d/.gitignore`)
}

func (p *pair) next(moment spec.Moment, line string) (spec.Moment, error) {
	scenario, err := spec.Parse("", line)
	require.NoError(p, err)
	return moment.Next(scenario.Steps[0])
}

func (p *pair) play(line string) {
	var err error
	p.moment, err = p.next(p.moment, line)
	p.log += line + "\n"
	require.NoError(p, err, p.log)
}

func (p *pair) shell(script string) error {
	command := exec.CommandContext(p.Context(), "sh", "-c", "umask 022; "+script)
	command.Dir, command.Env = p.project, scratch.Env(p.project)
	return command.Run()
}

func (p *pair) commit(name string) {
	add := "git add -A"
	if name != "" {
		add = fmt.Sprintf("git add -A $(git check-ignore -q --no-index %s && echo -f) -- %[1]s", name)
	}
	p.play("commit " + name)
	// The message keeps commits apart, and `git add` fails if nothing is there.
	require.NoError(p, p.shell(fmt.Sprintf("%s; git commit -q --allow-empty -m %d", add, len(p.log))))
}

func (p *pair) command(line string) {
	if _, err := p.next(p.moment, "bash "+line); err != nil {
		if strings.HasPrefix(line, "git ") {
			require.Error(p, p.shell(line), "%sbash %s\nfails only in the model: %v", p.log, line, err)
		}
		return
	}
	p.checkGate("bash "+line, line)
	p.play("bash " + line)
	require.NoError(p, p.shell(line), p.log)
	require.Equal(p, p.realFiles(), p.modelFiles(), p.log)
}

// checkGate compares what the gate makes of a step with what the real one makes of its command line.
func (p *pair) checkGate(step, line string) {
	gated, _ := p.next(p.moment, "gate on")
	gated, err := p.next(gated, step)
	require.NoError(p, err)
	var real spec.Refusal
	for _, lost := range p.store.Guard(p.Context(), gitfloor.Label{}, gitfloor.Command{Text: line, Folder: p.project}, gitfloor.Block).Lost {
		if name, ok := strings.CutPrefix(lost, p.project+"/"); ok {
			real.Files = append(real.Files, spec.Absolute(name))
		} else {
			real.Commits = true
		}
	}
	var model spec.Refusal
	if gated.Refusal != nil {
		model = *gated.Refusal
	}
	require.Equal(p, real, model, "%sgate on\n%s", p.log, step)
}

func (p *pair) realFiles() map[string]string {
	files := map[string]string{}
	require.NoError(p, filepath.WalkDir(p.project, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == p.project {
			return err
		} else if entry.Name() == ".git" {
			return fs.SkipDir
		}
		info, err := entry.Info()
		text, _ := os.Readlink(name)
		if entry.Type().IsRegular() {
			text = fmt.Sprint(info.Mode().Perm(), scratch.Read(p, name))
		}
		files[name[len(p.project)+1:]] = text
		return err
	}))
	return files
}

func (p *pair) modelFiles() map[string]string {
	files := map[string]string{}
	for name, node := range p.moment.State.Disk().Under(spec.Project) {
		text := node.Target
		if node.Kind == checkpoint.File {
			text = fmt.Sprint(node.Mode, p.moment.Text(node.Content))
		}
		files[spec.Relative(name)] = text
	}
	return files
}

// checkCoverage requires the verdict "git" just where a real branch has the content, and runs its command.
func (p *pair) checkCoverage(then checkpoint.Disk) {
	report, err := p.moment.Timeline().Report("2")
	require.NoError(p, err)
	onBranches := scratch.Shell(p, p.project, "git rev-list --branches | xargs -n1 git ls-tree -r")
	for _, verdict := range report.Verdicts {
		place, _ := then.Lstat(verdict.Path)
		if place.Node.Kind != checkpoint.File {
			continue
		}
		name, text := spec.Relative(verdict.Path), p.moment.Text(place.Node.Content)
		scratch.Write(p, p.project+"/../then", text)
		blob := strings.TrimSpace(scratch.Shell(p, p.project, "git hash-object ../then"))
		require.Equal(p, strings.Contains(onBranches, blob+"\t"+name+"\n"), verdict.By == coverage.GitCopy, "%s%s: %s", p.log, name, verdict.By)
		if verdict.By == coverage.GitCopy {
			scratch.Shell(p, p.project, strings.Replace(verdict.Command, spec.Project, p.project, 1))
			require.Equal(p, text, scratch.Read(p, p.project+"/"+name), p.log)
		}
	}
}
