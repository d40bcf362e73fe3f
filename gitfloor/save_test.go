package gitfloor_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/gitfloor"
	"github.com/prewind/prewind/internal/scratch"
)

const commitAll = "; git init -qb main; git add -A; git commit -qm base --allow-empty; "

func TestCommandsThatOnlySeemHarmless(t *testing.T) {
	for _, command := range []string{
		"perl -0pi -e 's/work/x/' u.txt", `awk -F, '{print $1 ";" $2 > "u.txt"}' in.csv`, "sed -n 's:a:b:w u.txt' in.csv",
		"sort --out=u.txt in.csv", "tar xf ../a.tar --strip=1", "git clean -qfX -- data/cache/w.pyc",
		"zsh: rm src/**/*.txt", `zsh: f="my file"; rm $f`, "zsh: echo x >! u.txt", "cp -R ../w/. .",
	} {
		t.Run(command, func(t *testing.T) {
			command, underZsh := strings.CutPrefix(command, "zsh: ")
			s := newSite(t, "echo data/ > .gitignore"+commitAll+`mkdir -p ../w src/a/b data/cache; echo t > ../w/u.txt; tar cf ../a.tar -C .. w
echo a,b > in.csv; echo work | tee u.txt src/u.txt src/a/u.txt src/a/b/u.txt 'my file' data/result.db data/cache/w.pyc`)
			before, decision := s.files(false), s.guard(command, gitfloor.Save)
			if underZsh {
				scratch.Write(t, s.home+"/command", command)
				command = "zsh -f " + s.home + "/command"
			}
			if _, err := exec.LookPath(strings.Fields(command)[0]); err != nil {
				t.Skip(err)
			}
			s.sh(command + " || true") // not every system's tools take these options
			require.NotNil(t, decision.State)
			s.restore(decision.State.ID)
			assert.Equal(t, before, s.files(false))
		})
	}
}

func TestPathsThatAnOpaqueCommandMentionsAreSaved(t *testing.T) {
	s := newSite(t, "echo out/ > .gitignore"+commitAll+"mkdir out ../docs; echo mine | tee out/r.csv ../notes ../docs/a ../unnamed")
	state := s.guard(`python3 -c "open('../notes', 'w')" --into=out/r.csv ../docs`, gitfloor.Save).State
	assert.ElementsMatch(t, []string{s.home + "/work/notes", s.home + "/work/docs/a", "out/r.csv"}, s.saved(state))
	s.sh("rm out/r.csv ../notes; echo later > ../docs/b")
	s.restore(state.ID)
	assert.Equal(t, "mine\nmine\nlater\n", s.sh("cat out/r.csv ../notes ../docs/b"), "a folder that is only mentioned loses nothing")
}

func TestCleanFilesThatGitWouldNotGiveBack(t *testing.T) {
	for name, c := range map[string]struct {
		setup, content string
		saved          bool
	}{
		"a filter that drops lines":  {"git config filter.f.clean 'grep -v OUT'; echo 'f filter=f' > .gitattributes", `code\nOUT\n`, true},
		"a filter of the same size":  {"git config filter.f.clean 'tr a b'; echo 'f filter=f' > .gitattributes", `a\n`, true},
		"CRLF, checked out as LF":    {"echo '* text=auto' > .gitattributes", `a\r\nb\r\n`, true},
		"LF, checked out as CRLF":    {"git config core.autocrlf true", `a\nb\n`, true},
		"mixed line ends":            {"git config core.autocrlf true", `a\r\nb\n`, true},
		"a keyword":                  {"mkdir -p .git/info; echo 'f ident' > .git/info/attributes", `$Id$\n`, true},
		"CRLF, checked out as CRLF":  {"echo 'f eol=crlf' > .gitattributes", `a\r\nb\r\n`, false},
		"LF, checked out as LF":      {"echo '* text=auto' > .gitattributes", `a\nb\n`, false},
		"binary, beside conversions": {"git config core.autocrlf true", `\000\n`, false},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, "git init -q; "+c.setup+"; printf '"+c.content+"' > f; touch -t 202001010000 f"+commitAll)
			before := s.files(false)
			for range 2 { // the second time, from memory
				state := s.save()
				assert.Equal(t, c.saved, slices.Contains(s.saved(&state), "f"))
			}
			s.sh("rm f")
			s.apply(s.latest())
			assert.Equal(t, before, s.files(false))
		})
	}
}

func TestEveryKindOfIndex(t *testing.T) {
	for _, kind := range []string{
		"git update-index --index-version 4", "git update-index --split-index", "echo > i; git add -N i",
		"rm -rf .git; git init -q --object-format=sha256; git add -A; git commit -qm again",
	} {
		t.Run(kind, func(t *testing.T) {
			s := newSite(t, "mkdir d; echo 1 | tee clean d/clean d/dirty d/gone staged"+commitAll+kind+`
echo 2 | tee d/dirty staged new; git add staged; rm d/gone; touch clean`)
			files, index, state := s.files(false), s.sh("git diff --cached"), s.save()
			assert.Equal(t, []string{"d/dirty", "new", "staged"}, slices.DeleteFunc(s.saved(&state), func(n string) bool { return n == "i" }))
			s.sh("git checkout -q HEAD staged; git checkout -q d; rm clean new")
			s.restore(state.ID)
			assert.Equal(t, files, s.files(false))
			assert.Equal(t, index, s.sh("git diff --cached"))
		})
	}
}

func TestWhereGitFailsEveryFileIsSaved(t *testing.T) {
	s := newSite(t, "echo 1 > committed"+commitAll+"echo '[broken' >> .git/config")
	assert.Equal(t, []string{"committed"}, s.saved(new(s.save())))
}

const outputs = `printf 'out/\n*.log\nnode_modules/\ntarget/\n' > .gitignore` + commitAll + `mkdir -p out/run node_modules/a target
echo mine | tee out/run/notes.md out/results.csv x.log node_modules/a/i.js target/bin; touch target/CACHEDIR.TAG; `

func TestOutputIsSavedWhenItIsNamed(t *testing.T) {
	s := newSite(t, outputs)
	for command, want := range map[string][]string{
		"make":                         nil,
		"go test . ./...":              nil,
		"rm -rf node_modules target":   nil,
		"rm out/results.csv":           {"out/results.csv"},
		"rm -r out/run":                {"out/run/notes.md"},
		"rm *.log":                     {"x.log"},
		"find . -name '*.csv' -delete": {"out/results.csv"},
		"git clean -fd":                nil,
		"git clean -fdx":               {"out/results.csv", "out/run/notes.md", "x.log"},
		"git stash -a":                 {"out/results.csv", "out/run/notes.md", "x.log"},
		"git stash -u":                 nil,
		"rm node_modules/a/i.js":       {"node_modules/a/i.js"},
	} {
		decision := s.guard(command, gitfloor.Save)
		assert.Equal(t, want, s.saved(decision.State), command)
		assert.Empty(t, decision.Unsaved, command)
	}
	assert.Equal(t, []string{"out/run/notes.md"}, s.saved(new(s.save(s.project+"/out/run"))))
	assert.Equal(t, []string{"node_modules/a/i.js"}, s.saved(new(s.save(s.project+"/node_modules"))))
}

func TestARestoreSaysWhatWasSkipped(t *testing.T) {
	s := newSite(t, outputs+"head -c 2000 /dev/zero > out/big")
	s.Limits.SpareBytes = 1000
	decision := s.guard("rm -rf out node_modules; make", gitfloor.Save)
	assert.Equal(t, []string{s.project + "/out/big"}, paths(decision.Unsaved))
	assert.Empty(t, decision.Doomed)
	s.sh("rm -rf out node_modules")
	plan := s.latest()
	assert.Regexp(t, `node_modules it is gone, and was not saved`, fmt.Sprint(plan.Warnings))
	assert.Regexp(t, `out/big it is gone, and was not saved: it was past the budget`, fmt.Sprint(plan.Problems))
	assert.Equal(t, []string{s.project + "/target", s.project + "/x.log"}, plan.Skipped)
	assert.Contains(t, fmt.Sprint(s.plan(decision.State.ID, s.project+"/node_modules/a").Problems), "it was not saved")
	s.restoreLacking(decision.State.ID, "out/big")
	assert.Equal(t, "mine\n", s.sh("cat out/results.csv"))
}

func TestAtALimitHandMadeFilesGoFirst(t *testing.T) {
	s := newSite(t, "echo .env > .gitignore; seq 500 > main.py"+commitAll+"echo work >> main.py; seq 90 > .env; mkdir data; seq 99 > data/README.md")
	for i := range 600 {
		scratch.Write(t, fmt.Sprint(s.project, "/data/", i, ".csv"), "")
	}
	s.Limits.StateFiles = 200
	state := s.save()
	assert.Equal(t, 200, state.Files())
	assert.Subset(t, s.saved(&state), []string{"main.py", ".env", "data/README.md"})
	require.Len(t, state.Unsaved, 1)
	assert.Equal(t, s.project+"/data", state.Unsaved[0].Path)
	assert.True(t, s.plan(state.ID).Empty(), "what is over the limit is not absent")

	s.Limits = gitfloor.Limits{StateBytes: 2000}
	assert.Equal(t, []string{s.project + "/.env", s.project + "/data/README.md"}, paths(s.save().Unsaved))
}

func TestOnlyWhatACommandNamesIsAskedAbout(t *testing.T) {
	s := newSite(t, "echo big > .gitignore"+commitAll+"head -c 5000 /dev/zero > big")
	s.sh("mkdir ../with ../without; touch ../with/big ../without/other")
	s.Limits.FileBytes = 1000
	for command, doomed := range map[string]bool{
		"make": false, "python3 train.py big": false, "git reset --hard": false, "git clean -fd": false, "git pull": false,
		`find . -path "*/__pycache__/*" -delete`: false, "find . -type f -not -path './.git/*' -mtime +9 -delete": false,
		"mv big b": false, "mv big b; mv b c": false, "mv big b; mv b c; rm c": true, "mv big b; echo > b": true,
		"rsync -a ../without/ .": false, "cp -R ../with/. .": true,
		"git stash -a": false, "git stash -a; git stash drop": true,
		"rm big": true, "make; rm b*": true, "echo > big": true, "git clean -fdx": true,
	} {
		decision := s.guard(command, gitfloor.Save)
		assert.Equal(t, doomed, len(decision.Doomed) > 0, command)
		assert.Equal(t, []string{s.project + "/big"}, paths(decision.Unsaved), command)
	}
}

func TestTheUsersPatterns(t *testing.T) {
	s := newSite(t, outputs+"mkdir data; echo 1 | tee data/a keep.pem key.pem")
	scratch.Write(t, s.home+"/.config/prewind/ignore", "*.pem\n")
	scratch.Write(t, s.project+"/.prewindignore", "\ufeff# ours\r\n/data/\r\n!keep.pem\r\n!out/run/\r\n!*.log\r\n")
	state := s.save()
	assert.Equal(t, []string{".prewindignore", "keep.pem", "out/run/notes.md", "x.log"}, s.saved(&state))
	decision := s.guard("rm key.pem data/a", gitfloor.Save)
	assert.Empty(t, s.saved(decision.State))
	assert.Empty(t, decision.Doomed)
	assert.Equal(t, []string{s.project + "/key.pem"}, paths(s.save(s.project+"/key.pem").Unsaved))

	s.sh("rm .prewindignore")
	s.restore(state.ID)
	assert.FileExists(t, s.project+"/data/a", "what is excluded is not absent")
}

func TestBlockAdvisesCommittingOnlyWhatGitWouldTake(t *testing.T) {
	decision := newSite(t, fixture).guard("rm .env docs/new.md", gitfloor.Block)
	require.Len(t, decision.Lost, 2)
	assert.Equal(t, decision.Lost[1:], decision.Committable)
}

// countdown is a context that is cancelled once it has been asked some number of times.
type countdown struct {
	context.Context
	left *atomic.Int64
}

func (c countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestASaveThatIsCutShortLeavesNoState(t *testing.T) {
	s := newSite(t, "mkdir -p a/b/c d; echo 1 | tee x a/x a/b/x a/b/c/x d/x")
	for asked := int64(0); ; asked++ {
		ctx := countdown{t.Context(), new(atomic.Int64)}
		ctx.left.Store(asked)
		state, err := s.Save(ctx, gitfloor.Label{Project: s.project})
		if err == nil {
			require.Greater(t, asked, int64(10))
			assert.Len(t, s.saved(&state), 5)
			return
		}
		require.ErrorIs(t, err, context.Canceled)
		require.Empty(t, s.states())
	}
}

func TestAFileThatChangesUnseenByItsDateIsSavedAgain(t *testing.T) {
	s := newSite(t, "echo 1 | tee tracked untracked; touch -t 202001010000 *"+commitAll+"git rm -q --cached untracked; sleep 2.1")
	s.save()
	s.sh("echo 2 | tee tracked untracked; touch -t 202001010000 *")
	state := s.save()
	require.NoError(t, os.Remove(s.project+"/tracked"))
	s.sh("rm untracked")
	s.restore(state.ID)
	assert.Equal(t, "2\n2\n", s.sh("cat tracked untracked"))
}

func TestAFileConvertedUnderAnEarlierSettingIsSaved(t *testing.T) {
	s := newSite(t, `git init -q; printf 'a\r\n' > f; touch -t 202001010000 f; git -c core.autocrlf=input add f 2>&1; git commit -qm f`)
	for range 2 {
		assert.Equal(t, []string{"f"}, s.saved(new(s.save())))
	}
}

func TestManyFilesPastALimitInsideANamedFolder(t *testing.T) {
	s := newSite(t, "echo build/ > .gitignore"+commitAll+"mkdir -p app/build data/sub; for i in $(seq 40); do echo $i | tee app/build/$i data/sub/$i; done")
	s.Limits = gitfloor.Limits{SpareFiles: 10, StateFiles: 10}
	assert.Empty(t, s.plan(s.guard("rm -rf app/build && make", gitfloor.Save).State.ID).Changes)
	for _, command := range []string{"rm -rf data/sub && make", "rm data/sub/*; make", "git clean -fd"} {
		assert.NotEmpty(t, s.guard(command, gitfloor.Save).Doomed, command)
	}
}

func TestAFileThatOnlyTheIndexLacksIsNotAbsent(t *testing.T) {
	s := newSite(t, "mkdir ../other; cd ../other; echo 1 > p.go"+commitAll+"git rm -q --cached p.go; echo mine > p.go")
	assert.Empty(t, s.plan(s.guard("git -C ../other restore '*.go'", gitfloor.Save).State.ID).Changes)
}

func TestAnIncludeWithNoFolderReachesIntoOutput(t *testing.T) {
	s := newSite(t, outputs+"echo 1 | tee out/run/deep.csv node_modules/a/b.csv target/c.csv key.pem")
	scratch.Write(t, s.project+"/.prewindignore", "*.pem\r!*.csv\r")
	assert.Equal(t, []string{".prewindignore", "out/results.csv", "out/run/deep.csv"}, s.saved(new(s.save())))
}

func TestANamedDatabaseIsSavedWithItsJournals(t *testing.T) {
	s := newSite(t, "head -c 4096 /dev/zero > app.db; echo rows > app.db-wal")
	for _, state := range []gitfloor.State{s.save(s.project + "/app.db"), *s.guard("rm app.db", gitfloor.Save).State} {
		s.sh("rm app.db app.db-wal; echo stale > app.db-journal")
		s.restore(state.ID)
		assert.Equal(t, "app.db\napp.db-wal\n", s.sh("ls"))
	}
}
