package install

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/hook"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/jsonfile"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/writer"
)

// fallback ends the command, so that a program that is missing or crashes tells
// the user, and cannot block anything. It also marks the hooks as prewind's.
const fallback = ` || echo "{\"systemMessage\":\"` + hook.Off + `: its hook did not run\"}"`

// Install adds the hooks to a settings file, in place of any earlier ones. command
// is the shell command that runs one. It reports whether the file changed.
func Install(path, command string) (bool, error) {
	return edit(path, func(hooks *object) error {
		for _, event := range hook.Events {
			type handler struct {
				Type    string `json:"type"`
				Command string `json:"command"`
			}
			group, err := json.Marshal(struct {
				Matcher string    `json:"matcher,omitempty"`
				Hooks   []handler `json:"hooks"`
			}{event.Matcher, []handler{{"command", command + fallback}}})
			if err != nil {
				return err
			}
			if err := hooks.replaceOurs(event.Name, group); err != nil {
				return err
			}
		}
		return nil
	})
}

// Uninstall removes the hooks from a settings file, and reports whether it had any.
func Uninstall(path string) (bool, error) {
	return edit(path, func(hooks *object) error {
		for _, event := range slices.Clone(*hooks) {
			if err := hooks.replaceOurs(event.name, nil); err != nil {
				return err
			}
		}
		return nil
	})
}

func ours(value jsontext.Value) bool { return bytes.Contains(value, []byte(hook.Off)) }

// replaceOurs takes prewind's handlers out of an event, and puts a group in the
// place of the first.
func (o *object) replaceOurs(event string, group jsontext.Value) error {
	var groups, kept []jsontext.Value
	if value := o.get(event); group == nil && !ours(value) {
		return nil
	} else if value != nil && json.Unmarshal(value, &groups) != nil {
		return fmt.Errorf("hooks.%s is not a list", event)
	}
	for _, existing := range groups {
		fields, err := parseObject(existing)
		var handlers []jsontext.Value
		if !ours(existing) || err != nil || json.Unmarshal(fields.get("hooks"), &handlers) != nil {
			kept = append(kept, existing)
			continue
		}
		if handlers = slices.DeleteFunc(handlers, ours); len(handlers) > 0 {
			fields.set("hooks", array(handlers))
			kept = append(kept, fields.value())
		}
		if group != nil {
			kept, group = append(kept, group), nil
		}
	}
	if group != nil {
		kept = append(kept, group)
	}
	o.set(event, array(kept))
	return nil
}

// edit changes the "hooks" of a settings file, and no byte outside them.
func edit(path string, change func(hooks *object) error) (changed bool, err error) {
	path = host.Native(resolve(pathname.From("", path)))
	var check struct {
		Hooks map[string]jsontext.Value `json:"hooks"`
	}
	text := []byte("{}\n")
	if err := jsonfile.Read(path, &check); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	} else if saved, _ := os.ReadFile(path); len(bytes.TrimSpace(saved)) > 0 {
		text = saved
	}
	mark := len(text) - len(bytes.TrimPrefix(text, []byte("\ufeff")))
	settings, err := parseObject(text[mark:])
	if err != nil {
		return false, fmt.Errorf("%s: not a JSON object in UTF-8: save it as one", path)
	}
	hooks, _ := parseObject(settings.get("hooks")) // none, if it is missing or null
	before := hooks.value()
	if err := change(&hooks); err != nil {
		return false, fmt.Errorf("%s: %w: mend it", path, err)
	}
	if bytes.Equal(before, hooks.value()) {
		return false, nil
	}
	return true, replaceFile(path, slices.Concat(text[:mark], settings.splice(text[mark:], "hooks", hooks)))
}

// resolve follows a symlink, even one to a file that does not exist yet.
func resolve(name string) string {
	for range 40 {
		name = host.Real(name)
		target := host.Lstat(name).Target
		if target == "" {
			break
		}
		name = pathname.From(name+"/..", target)
	}
	return name
}

// replaceFile keeps the file's mode and owner, even under sudo.
func replaceFile(path string, text []byte) error {
	name := pathname.From("", path)
	wanted := history.File{Kind: checkpoint.File, Content: history.Bytes(text)}
	changes, problems := writer.Prepare(map[string]history.File{name: wanted}, []string{name})
	var err error
	if len(problems) == 0 {
		problems, err = writer.Writer{}.Apply(context.Background(), changes)
	}
	if len(problems) > 0 {
		return fmt.Errorf("%s: %s", pathname.Display(problems[0].Path), problems[0].Reason)
	}
	return err
}
