//go:build unix

package shell_test

import (
	"context"
	"flag"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/scratch"
	"github.com/prewind/prewind/internal/shell"
)

var (
	generated = flag.Int("generated", 150, "how many generated commands to run in each shell")
	seed      = flag.Uint64("seed", 1, "the seed of the generated commands")
)

// rules make commands: each «name» becomes one of that rule's lines. No line has an
// absolute path, a "..", or a variable that may be empty, and HOME is in the scratch
// folder, so no command can name anything outside it.
var rules = map[string]string{
	"line": `
		«command»
		«command»
		«command» «join» «command»
		cd «folder» «join» «command»
		«reader» | cd «folder»; «command»
		v=«value»; «user»
		v=(«path» «value»); «tool» «all»
		for v in «path» «path»; do «user»; done
		«list» | while read -r v; do «user»; done
		(«command») «join» «command»
		if «reader»; then «command»; fi`,
	"join": "&&\n&&\n;\n;\n|\n||",
	"command": `
		«reader»
		«reader»
		«reader» «redirect»
		«writer»
		«writer»
		«writer»
		«editor»
		«editor»
		«wrapped»`,
	"file":   "a.txt\nb.txt\nc.log\nnew\nd/a.txt\nd/e/a.txt\n'my file'\nmy\\ file\n\"b.txt\"\n~/h.txt\n./a.txt",
	"folder": "d\nd/\nd/e\nd/.\nk\nk/\n~/",
	"glob":   "*.txt\nd/*\n**/*.txt\nd/**/a.txt\nd/**\n?.log\n[ab].txt\n{a,b}.txt\n*.txt(.)\n*",
	"path":   "«file»\n«file»\n«file»\n«file»\n«folder»\n«glob»",
	"value":  "«file»\n'a.txt b.txt'\n'*.txt'\n'-o b.txt'\n-i\n$(echo a.txt)",
	"v":      "$v\n\"$v\"\n${v}\n$v.bak\n$v:r.log\n${v%.txt}.log\n\"${v:?}\"\n${v:-b.txt}",
	"all":    "\"${v[@]}\"\n${v[@]}\n\"${v[@]}\".bak\nd/\"${v[@]}\"\n\"${v[1]}\"\n$v",
	"user": `
		rm -f «v»
		sort «v» a.txt
		sed «v» s/a/b/ a.txt
		cat «v»
		cp c.log «v»
		mv «v» k
		echo x > «v»`,
	"redirect": `
		«operator» «file»
		«operator»«file»
		«operator» «path»
		> «file» > «file»
		2>&1
		<<E > «file»⏎text⏎E⏎true`,
	"operator": ">\n>\n>>\n>|\n>!\n>>!\n&>\n&>>\n&>|\n>&\n2>\n1<>",
	"reader": `
		cat «path»
		echo text
		ls «odd» «path»
		grep -c a «path»
		sort «sort» «path»
		uniq «uniq» «path»
		xxd «xxd» «file»
		sed «sed» «sed script» «path»
		awk «awk script» «file»
		perl «perl» «perl script» «file»
		find «folder» «test»
		dd if=«file» status=none`,
	"odd":  "\n\n\n\n\n\n-v\n-f\n--verb\n--help\n--frobnicate\n--",
	"sort": "\n-r\n-k1\n-u\n-o «file»\n-ro«file»\n--output=new\n--out=b.txt\n--o b.txt\n\\-o b.txt\n'-o' b.txt",
	"uniq": "\n-c\n-f 1\n--skip-fields 1\n«file»",
	"xxd":  "\n-p\n-ps\n-c 8\n-ps «file»\n-cols 8",
	"sed":  "\n-n\n-n\n-E\n-ne\n-s\n--quiet\n--expression",
	"sed script": `
		p
		'1,2p;$d'
		s/a/b/g
		's/[^/]*$//'
		'/a/{s|a|w|;p}'
		'$a w b.txt'
		'y/a/b/;w b.txt'
		's:a:b:w b.txt'
		's/[/a]/x/gw b.txt'
		/a/wb.txt
		'1e rm b.txt'
		':a;w b.txt'`,
	"awk script": `
		'{print $1}'
		'NR > 0 {n += NF / 2} END {print n}'
		'/a|>/ {print ">"}'
		'{print $1 ";" $2 > "b.txt"}'
		'{printf "}%s", $1 >> "b.txt"}'
		'{print 1,⏎2 > "b.txt"}'
		'{print | "tee b.txt"}'
		'BEGIN {system("rm b.txt")}'
		'BEGIN {"rm b.txt" | getline}'`,
	"perl": "-pe\n-ne\n-lne\n-0777 -pe",
	"perl script": `
		s/a/b/
		's/(a)/$1$1/g; print'
		'print if /a/'
		's/a/unlink "b.txt"/e'
		's/a/@{[unlink "b.txt"]}/'
		'unlink "b.txt"'`,
	"editor": `
		sed «in place» «sed script» «files»
		sed s/a/b/ «files» «in place»
		perl «perl in place» -e «perl script» «path»`,
	// Given a folder and a backup suffix, busybox's sed renames the folder. The analysis does not follow that.
	"files":         "«file»\n«file»\n*.txt\nd/*.txt\n**/*.txt\n{a,b}.txt",
	"in place":      "-i\n-i.bak\n-ni\n-i -e\n--in-place\n--in\n--in-place=.bak\n-Ei",
	"perl in place": "-pi\n-0pi\n-0777pi\n-lpi\n-pi.bak\n-i -n",
	"writer": `
		rm «odd» «path»
		rm -rf «path» «path»
		rm «path» «odd»
		«transfer» «odd» «path» «path»
		«transfer» «file» «file»
		«transfer» «path» «path» «folder»
		mkdir -p «folder»/x/y
		touch «odd» «path»
		echo text | tee «odd» «path»
		truncate -s 0 «path»
		dd if=a.txt of=«file»
		chmod 700 «path»
		gzip «odd» «path»
		tar «tar» new.tar «folder»
		find «folder» «test» «action»`,
	"transfer": "cp\ncp\nmv\nmv\ncp -R\ncp -a\ncp -b\nmv -f\nmv -T\nmv -t\ncp --rec\ncp --parents",
	"tar":      "cf\n-czf\n--create --file\n--remove-files -cf",
	"test":     "\n-type f\n-name '*.txt'\n-iname A.TXT\n! -name a.txt\n-path '*e*'\n-name a.txt -o -name '*.log'",
	"action":   "-delete\n-exec rm -f {} +\n-exec mv {} {}.bak \\;\n-fprint «file»\n-exec sed -i s/a/b/ {} +",
	"list": `
		find «folder» «test»
		ls *.txt
		echo «file»
		grep -rl a d
		find d | grep txt
		printf '%s\n' «path»`,
	"wrapped": `
		«list» | xargs «tool»
		«tool» $(«list»)
		«tool» "$(dirname «file»)/a.txt"
		env LC_ALL=C «tool» «path»
		command «tool» «path»
		sh -c '«tool» "$1"' _ «path»
		eval «tool» «path»`,
	// These make commands whose bytes may be known.
	"known line": `
		«known»
		«known»
		«known» && «known»
		cd d; «known»
		(«known») | cat`,
	"known": `
		«speaker» «operator» «file»
		«speaker» > «file»
		«speaker» >> «file»
		«speaker» | tee «append» «file»
		cat > «file» «heredoc»
		tee «append» «file» «heredoc»
		truncate -s 0 «file»
		sed «dialect» 's/«old»«old»/«new»«new»/«flag»' «files»
		sed «dialect» 's/«old»/«new»/«flag»' a.txt
		sed «dialect» 's|«old»|«new»|«flag»' a.txt`,
	"speaker": `
		echo «word»
		echo «word» «word»
		echo -n «word»«word»
		printf «format» «word» «word» «word»
		printf «format»
		cat <<< «word»
		:`,
	"word": `
		text
		'a  b'
		"it's"
		"a\"b\$c"
		"a\⏎b"
		a\⏎b
		a\\\⏎b
		"a\\\⏎b"
		"a\\⏎b"
		'a⏎b'
		a\ b
		'a\tb'
		\*
		''
		-
		-n
		--
		"é!#%"
		"a$"
		"$=HOME"
		$^HOME
		=cat
		x=~/a
		~/a
		{a,b}
		a]
		*.log`,
	"format": `
		'%s\n'
		"%s\t%s\n"
		'a\\b%%'
		%s
		'%5s'
		'\101\c'`,
	"append": "\n-a",
	"heredoc": `
		<<«delimiter»⏎«body»⏎«body»⏎text⏎E⏎true
		<<«delimiter»⏎«body»⏎E⏎true
		<<-«delimiter»⏎	«body»⏎		«body»⏎text⏎	E⏎true`,
	"delimiter": "E\nE\n'E'\n\"E\"\n\\E",
	"body": `
		text
		'a' "b" \"c\"
		\$a \\ \n
		a\
		a\\
		a\\\
		$HOME
		$=HOME
		5$ é
		⏎ E`,
	"dialect": "-i\n-i\n-i.bak\n-i -e\n-E -i\n-i -E",
	"old":     "a\na\na\n.\n\\.\n(a)\n\\(a\\)\n+\n\\+\n\\|\n^\n$\n\\$\n\\\\\n\\/\n\\[\n]\n{\n*\n\\*\n\\-",
	"new":     "\nb\naa\n&\n\\&\n\\/\n\\|\n\\\\\n\\n\n\\.\n$",
	"flag":    "\n\ng\ng\n2",
	"tool":    "rm -f\ncat\nsort\nuniq\ntouch\nsed -i s/a/b/",
}

func generate(random *rand.Rand, rule string) string {
	lines := strings.Split(strings.TrimPrefix(rules[rule], "\n\t"), "\n")
	rest, made := strings.TrimSpace(lines[random.IntN(len(lines))]), ""
	for {
		before, after, found := strings.Cut(rest, "«")
		made += strings.ReplaceAll(before, "⏎", "\n")
		if !found {
			return made
		}
		rule, rest, _ = strings.Cut(after, "»")
		made += generate(random, rule)
	}
}

// layOut makes a new project and home folder under root.
func layOut(t *testing.T, root string) {
	require.NoError(t, host.RemoveScratch(root))
	for _, name := range []string{
		"p/a.txt", "p/b.txt", "p/c.log", "p/a.log", "p/my file", "p/d/a.txt", "p/d/b.txt", "p/d/.hidden",
		"p/d/e/a.txt", "p/d/e/f/a.txt", "p/k/a.txt", "p/k/d/a.txt", "h/h.txt", "h/a.txt",
	} {
		scratch.Write(t, filepath.Join(root, name), "z "+name+"\na\na\n"+`aa a.(a)+a|^a$a\a/a[a]a{a*a-a`+"\n")
	}
}

type file struct {
	mode fs.FileMode
	text string
}

// snapshot is each file under root.
func snapshot(t *testing.T, root string) map[string]file {
	files := map[string]file{}
	require.NoError(t, filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			files[name] = file{info.Mode(), scratch.Read(t, name)}
		}
		return err
	}))
	return files
}

func changed(before, after map[string]file) (names []string) {
	either := maps.Clone(before)
	maps.Copy(either, after)
	for name := range either {
		if before[name] != after[name] {
			names = append(names, name)
		}
	}
	return names
}

// busyboxPath is a PATH with busybox's tools ahead of the system's.
func busyboxPath(t *testing.T) string {
	busybox, err := exec.LookPath("busybox")
	if err != nil {
		t.Skip("busybox is not installed")
	}
	bin := scratch.Dir(t)
	for tool := range strings.FieldsSeq("awk cp dd find grep gzip mv rm sed sort tar tee touch uniq xargs xxd") {
		require.NoError(t, os.Symlink(busybox, filepath.Join(bin, tool)))
	}
	return bin + ":/usr/bin:/bin"
}

// TestGeneratedCommands runs commands for real, and holds the analysis to what they changed.
func TestGeneratedCommands(t *testing.T) {
	t.Run("bash", func(t *testing.T) { runGenerated(t, 0, "/usr/bin:/bin", "bash", "--norc") })
	t.Run("zsh", func(t *testing.T) { runGenerated(t, 1, "/usr/bin:/bin", "zsh", "-f") })
	t.Run("busybox", func(t *testing.T) { runGenerated(t, 2, busyboxPath(t), "bash", "--norc") })
}

func runGenerated(t *testing.T, stream uint64, path, name, noSettings string) {
	if _, err := exec.LookPath(name); err != nil {
		t.Skip(name, "is not installed")
	}
	root := filepath.Join(scratch.Dir(t), "root")
	if strings.ContainsAny(root, " \t\n*?[\\'\"") {
		t.Skip("a command could split the scratch folder's path into others")
	}
	setting := shell.Setting{Folder: root + "/p", Home: root + "/h"}
	random, counts := rand.New(rand.NewPCG(*seed, stream)), map[string]int{}
	layOut(t, root)
	before := snapshot(t, root)
	for i := range 2 * *generated {
		line := generate(random, []string{"line", "known line"}[i%2])
		effects := shell.Analyze(line, setting)
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		// The limit on file size stops a command that feeds on its own output.
		command := exec.CommandContext(ctx, name, noSettings, "-c", "ulimit -f 64\n"+line+"\nwait")
		command.Dir, command.Env = setting.Folder, []string{"PATH=" + path, "HOME=" + setting.Home, "LC_ALL=C"}
		output, _ := command.CombinedOutput() // many fail, and may still change something
		cancel()
		after := snapshot(t, root)
		// Every program here starts a complaint with its name and a colon.
		if !strings.Contains(string(output), ":") {
			for name, want := range replay(effects, before) {
				assert.Equal(t, want, after[name].text, "%s, in %s", line, name)
				counts["bytes checked"]++
			}
		}
		names := changed(before, after)
		for _, name := range names {
			if !accountsFor(effects, name) {
				t.Errorf("%s, taken for %s, changed %s", line, class(effects), strings.TrimPrefix(name, root))
				break
			}
		}
		counts[class(effects)]++
		unnamed := func(name string) bool { return !covers(effects, name) && !mentions(effects, name) }
		if slices.ContainsFunc(names, unnamed) {
			counts["changed a file that is not named"]++
		}
		if len(names) > 0 {
			counts["changed a file"]++
		}
		layOut(t, root)
	}
	t.Log(counts)
}

func class(effects shell.Effects) string {
	switch {
	case effects.ReadOnly():
		return "read-only"
	case effects.Complete:
		return "complete"
	case len(effects.Opaque) > 0:
		return "opaque"
	}
	return "followed"
}

// accountsFor reports whether some effects allow for a change to a file.
func accountsFor(effects shell.Effects, name string) bool {
	return len(effects.Opaque) > 0 || covers(effects, name)
}

func covers(effects shell.Effects, name string) bool {
	return slices.ContainsFunc(effects.Changes, func(c shell.Change) bool { return c.Covers(name) })
}

func mentions(effects shell.Effects, name string) bool {
	return slices.ContainsFunc(effects.Mentions, func(p shell.Pattern) bool { return p.Covers(name, true) })
}

// replay gives the texts that some effects say are left, in the files of which they know every change.
func replay(effects shell.Effects, before map[string]file) map[string]string {
	texts := map[string]string{}
	if len(effects.Opaque) > 0 {
		return texts
	}
	for _, change := range effects.Changes {
		name, exact := change.Path.Literal()
		unsure := func(c shell.Change) bool {
			return c.Covers(name) && (c.Text == nil && c.Substitution == nil || c.Maybe || c.Stray || !isExact(c.Path))
		}
		if !exact || !change.Covers(name) || slices.ContainsFunc(effects.Changes, unsure) {
			continue
		}
		text, seen := texts[name]
		if !seen {
			text = before[name].text
		}
		switch change.Kind {
		case shell.Write:
			texts[name] = *change.Text
		case shell.Append:
			texts[name] = text + *change.Text
		default:
			texts[name] = substitute(text, *change.Substitution)
		}
	}
	return texts
}

func isExact(pattern shell.Pattern) bool {
	_, exact := pattern.Literal()
	return exact
}

func substitute(text string, s shell.Substitution) string {
	if s.All {
		return strings.ReplaceAll(text, s.Old, s.New)
	}
	var result strings.Builder
	for line := range strings.Lines(text) {
		result.WriteString(strings.Replace(line, s.Old, s.New, 1))
	}
	return result.String()
}
