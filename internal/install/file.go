package install

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/history"
	"github.com/prewind/prewind/internal/host"
	"github.com/prewind/prewind/internal/jsonfile"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/writer"
)

const maxFileSize = 16 << 20

// settingsFile is the real path and the text of some settings. One that is missing or blank has an empty object.
type settingsFile struct {
	path string
	text []byte
}

func readSettings(path string) (settingsFile, error) {
	file := settingsFile{path: resolve(pathname.From("", path)), text: []byte("{}\n")}
	var shape struct {
		Hooks map[string]jsontext.Value `json:"hooks"`
	}
	switch err := jsonfile.Read(host.Native(file.path), &shape); {
	case errors.Is(err, fs.ErrNotExist):
		return file, nil
	case err != nil:
		return file, err
	}
	text, err := host.ReadFile(host.Native(file.path), maxFileSize)
	if err != nil || len(bytes.Trim(text, space+"\ufeff")) == 0 {
		return file, err
	}
	file.text = text
	if _, err := top(text); err != nil {
		return file, fmt.Errorf("%s: %w: save it as one", path, err)
	}
	return file, nil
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

func (f settingsFile) replace(text []byte) error {
	if host.Lstat(f.path).Links > 1 {
		return overwrite(host.Native(f.path), text)
	}
	_, err := write(map[string]history.File{f.path: plainFile(text)})
	return err
}

// overwrite changes JSON in place, for a file that a rename would part from its other
// names. The file grows and shrinks by trailing spaces alone, so that it is valid
// before and after the one write of the text, and a full disk stops it before that.
func overwrite(path string, text []byte) (err error) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	growth := len(text) - int(info.Size())
	spaces := func(count int) []byte { return bytes.Repeat([]byte(" "), max(count, 0)) }
	if _, err := file.WriteAt(spaces(growth), info.Size()); err != nil {
		return errors.Join(err, file.Truncate(info.Size()))
	}
	if _, err := file.WriteAt(slices.Concat(text, spaces(-growth)), 0); err != nil {
		return err
	}
	return errors.Join(file.Truncate(int64(len(text))), file.Sync())
}

func plainFile(text []byte) history.File {
	return history.File{Kind: checkpoint.File, Content: history.Bytes(text)}
}

// write makes some paths as wanted, and reports whether any was not. A file keeps
// its mode and owner, even under sudo.
func write(wanted map[string]history.File) (changed bool, err error) {
	changes, problems := writer.Prepare(wanted, slices.Collect(maps.Keys(wanted)))
	if len(problems) == 0 && len(changes) > 0 {
		problems, err = writer.Writer{}.Apply(context.Background(), changes)
	}
	if len(problems) > 0 {
		return false, fmt.Errorf("%s: %s", pathname.Display(problems[0].Path), problems[0].Reason)
	}
	return err == nil && len(changes) > 0, err
}
