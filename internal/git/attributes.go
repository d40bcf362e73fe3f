package git

import (
	"context"
	"os"
	"path"
	"runtime"
	"strings"

	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/pathname"
)

// Config is the settings that decide how a file differs from its blob.
type Config struct {
	// NoModes is set if the disk cannot say whether a file may be run.
	NoModes bool
	// AutoCRLF is core.autocrlf, and EOL is core.eol.
	AutoCRLF, EOL string
	// Attributes are the files of attributes that exist outside the working tree.
	Attributes []string
}

// ReadConfig asks git for its settings.
func (r Repo) ReadConfig(ctx context.Context) (config Config, err error) {
	output, err := r.Run(ctx, "config", "-z", "--get-regexp", `^core\.(filemode|autocrlf|eol|attributesfile)$`)
	if err != nil && !foundNothing(err) {
		return config, err
	}
	home, _ := os.UserHomeDir()
	global := path.Join(host.ConfigFolder(), "git", "attributes")
	for _, setting := range Fields(output) {
		switch key, value, _ := strings.Cut(setting, "\n"); key {
		case "core.filemode":
			config.NoModes = boolean(value) == "false"
		case "core.autocrlf":
			config.AutoCRLF = boolean(value)
		case "core.eol":
			config.EOL = strings.ToLower(value)
		case "core.attributesfile":
			if rest, ok := strings.CutPrefix(value, "~"); ok {
				value = home + rest
			}
			global = pathname.From(r.Dir, value)
		}
	}
	for _, file := range []string{"/etc/gitattributes", global, r.CommonDir() + "/info/attributes"} {
		if host.Exists(file) {
			config.Attributes = append(config.Attributes, file)
		}
	}
	return config, nil
}

// boolean spells git's words for true and false one way, and leaves any other.
func boolean(value string) string {
	switch value = strings.ToLower(value); value {
	case "", "yes", "on", "1":
		return "true"
	case "no", "off", "0":
		return "false"
	}
	return value
}

// Conversion is what a checkout does to a blob's bytes.
type Conversion uint8

// The conversions.
const (
	Verbatim Conversion = iota
	ToCRLF              // each line of a text gets a carriage return
	FromLFS             // the blob points to a file that Git LFS keeps
	Filtered            // some program, keyword or encoding decides
)

// Conversions says what a checkout would do at each of some paths from the top.
// It runs none of the user's filters.
func (r Repo) Conversions(ctx context.Context, config Config, names []string) ([]Conversion, error) {
	if len(names) == 0 {
		return nil, nil
	}
	asked := []string{"filter", "ident", "working-tree-encoding", "text", "crlf", "eol"}
	output, err := r.Feed(ctx, strings.Join(names, "\x00"), append([]string{"check-attr", "-z", "--stdin"}, asked...)...)
	if err != nil {
		return nil, err
	}
	conversions := make([]Conversion, len(names))
	answers := strings.Split(output, "\x00") // a path, an attribute and its value, for each pair
	for i := range min(len(names), len(answers)/3/len(asked)) {
		value := func(attribute int) string { return answers[3*(i*len(asked)+attribute)+2] }
		given := func(attribute int) bool { return value(attribute) != "unspecified" && value(attribute) != "unset" }
		switch {
		case value(0) == "lfs":
			conversions[i] = FromLFS
		case given(0) || given(1) || given(2):
			conversions[i] = Filtered
		case value(3) == "unset" || value(4) == "unset":
		case config.wantsCRLF(given(3) || given(4), value(5)):
			conversions[i] = ToCRLF
		}
	}
	return conversions, nil
}

// wantsCRLF follows gitattributes(5), given whether a file is marked as text and its eol attribute.
func (c Config) wantsCRLF(text bool, eol string) bool {
	switch {
	case eol == "crlf" || eol == "lf":
		return eol == "crlf"
	case c.AutoCRLF == "true" || c.AutoCRLF == "input":
		return c.AutoCRLF == "true"
	}
	return text && (c.EOL == "crlf" || c.EOL != "lf" && runtime.GOOS == "windows")
}

// Ignored reports, for each of some paths from the top, whether git's patterns
// ignore it. It does not matter whether the path is tracked.
func (r Repo) Ignored(ctx context.Context, names []string) (map[string]bool, error) {
	var input strings.Builder
	for _, name := range names {
		input.WriteString("./" + name + "\x00") // so that no name passes for git's magic
	}
	output, err := r.Feed(ctx, input.String(), "check-ignore", "--no-index", "-z", "--stdin")
	if err != nil && !foundNothing(err) {
		return nil, err
	}
	ignored := map[string]bool{}
	for _, name := range Fields(output) {
		ignored[strings.TrimPrefix(name, "./")] = true
	}
	return ignored, nil
}
