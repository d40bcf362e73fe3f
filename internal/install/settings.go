package install

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/prewind/prewind/internal/hook"
)

type handler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
}

// group is an element of an event's list in the settings.
type group struct {
	Matcher  string    `json:"matcher,omitempty"`
	Handlers []handler `json:"hooks"`
}

// SetHooks makes prewind's hooks in a settings file those for some events, and reports
// whether the file changed. Every other byte stays, those of other hooks too.
func SetHooks(path string, events []hook.Event, command Command) (bool, error) {
	file, err := readSettings(path)
	if err != nil {
		return false, err
	}
	text, err := withHooks(file.text, events, command)
	if err != nil {
		return false, fmt.Errorf("%s: %w: mend it", path, err)
	}
	if bytes.Equal(text, file.text) {
		return false, nil
	}
	return true, file.replace(text)
}

// RemoveHooks takes prewind's hooks out of a settings file, and reports whether it had any.
func RemoveHooks(path string) (bool, error) { return SetHooks(path, nil, Command{}) }

// withHooks makes one small edit after another, until none is left to make.
func withHooks(text []byte, events []hook.Event, command Command) ([]byte, error) {
	for {
		settings, err := top(text)
		if err != nil {
			return nil, err
		}
		edited, err := addNext(settings, events, command)
		if err != nil {
			return nil, err
		}
		if edited == nil {
			edited = removeNext(settings, events)
		}
		if edited == nil {
			return text, nil
		}
		text = edited
	}
}

// placed is one of prewind's handlers, with all that is around it.
type placed struct {
	event, group, handler node
	command               Command
}

// alone reports whether its group has no other handler.
func (p placed) alone() bool { return len(p.group.get("hooks").children()) == 1 }

// is reports whether it has a group to itself, under an event.
func (p placed) is(event hook.Event) bool { return p.event.name == event.Name && p.alone() }

// runs reports whether it is as it would be written now.
func (p placed) runs(event hook.Event, command Command) bool {
	return p.group.get("matcher").string() == event.Matcher && p.handler.get("command").string() == command.String()
}

// ourHandlers lists prewind's handlers in some settings, less those that a later member hides.
func ourHandlers(settings node) (found []placed) {
	hooks := settings.get("hooks")
	for _, event := range hooks.children() {
		if hooks.get(event.name).start != event.start {
			continue
		}
		for _, group := range event.children() {
			for _, handler := range group.get("hooks").children() {
				if command, ours := parseCommand(handler.get("command").string()); ours {
					found = append(found, placed{event, group, handler, command})
				}
			}
		}
	}
	return found
}

// addNext takes one step towards a handler for each event. It returns nil if all have theirs.
func addNext(settings node, events []hook.Event, command Command) ([]byte, error) {
	present := ourHandlers(settings)
	for _, event := range events {
		at := slices.IndexFunc(present, func(p placed) bool { return p.is(event) })
		if at >= 0 && present[at].runs(event, command) {
			continue
		}
		value, err := json.Marshal(group{event.Matcher, []handler{{"command", command.String()}}})
		if err != nil {
			return nil, fmt.Errorf("prewind's own path cannot be written as JSON (%w)", err)
		}
		if at >= 0 {
			return present[at].group.replace(value), nil
		}
		return addGroup(settings, event.Name, value)
	}
	return nil, nil
}

// addGroup appends a group to an event's list, or else makes the next thing that is missing around it.
func addGroup(settings node, event string, value jsontext.Value) ([]byte, error) {
	switch hooks, list := settings.get("hooks"), settings.get("hooks", event); {
	case !hooks.exists():
		return settings.add("hooks", jsontext.Value("{}")), nil
	case hooks.kind() == 'n':
		return hooks.replace(jsontext.Value("{}")), nil
	case hooks.kind() != '{':
		return nil, errors.New("hooks is not an object")
	case !list.exists():
		return hooks.add(event, slices.Concat([]byte("["), value, []byte("]"))), nil
	case list.kind() == 'n':
		return list.replace(jsontext.Value("[]")), nil
	case list.kind() != '[':
		return nil, fmt.Errorf("hooks.%s is not a list", event)
	default:
		return list.add("", value), nil
	}
}

// removeNext takes out one handler that no event needs. It returns nil if there is none.
func removeNext(settings node, events []hook.Event) []byte {
	events = slices.Clone(events)
	for _, p := range ourHandlers(settings) {
		at := slices.IndexFunc(events, p.is)
		if at < 0 {
			return p.remove(settings)
		}
		events = slices.Delete(events, at, at+1)
	}
	return nil
}

// remove takes the handler out, with whatever holds nothing else.
func (p placed) remove(settings node) []byte {
	switch hooks := settings.get("hooks"); {
	case !p.alone():
		return p.group.get("hooks").remove(p.handler)
	case len(p.event.children()) > 1 || hooks.shadows(p.event):
		return p.event.remove(p.group)
	case len(hooks.children()) > 1 || settings.shadows(hooks):
		return hooks.remove(p.event)
	default:
		return settings.remove(hooks)
	}
}
