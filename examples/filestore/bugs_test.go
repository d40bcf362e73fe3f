package filestore_test

import "github.com/prewind/prewind/restore"

// bug is a mistake that a store could have, as replacements in the text of store.go.
type bug struct {
	name string
	// rule matches the id that the failure has to give.
	rule restore.Rule
	// edits are pairs: a piece of the source, and what replaces it.
	edits []string
}

// Pieces of store.go that several bugs replace.
const (
	dropOld    = `s.checkpoints = s.checkpoints[max(len(s.checkpoints)-keep, 0):]`
	record     = `s.checkpoints = append(s.checkpoints, checkpoint{prompt, copies})`
	track      = `if _, ok := s.first[path]; !ok {`
	eachPath   = `for path := range s.first {`
	useLater   = `if later, ok := c.copies[path]; ok {`
	remove     = `err = errors.Join(err, os.RemoveAll(path))`
	putBack    = `err = errors.Join(err, copyFile(saved, path))`
	restored   = `return true, err`
	copyName   = `strconv.Itoa(s.copies)`
	writeData  = `os.WriteFile(to, data, 0o600)`
	setMode    = `os.Chmod(to, info.Mode())`
	makeFolder = `os.MkdirAll(filepath.Dir(to), 0o755)`
)

// mangling changes the bytes that are copied.
func mangling(expression string) []string {
	return []string{writeData, `os.WriteFile(to, ` + expression + `, 0o600)`}
}

// skippingIf does not restore a file whose bytes, a, look like its copy's, b.
func skippingIf(alike string) []string {
	return []string{putBack, `a, missing := os.ReadFile(path)
		b, _ := os.ReadFile(saved)
		if info, _ := os.Stat(saved); missing == nil && ` + alike + ` {
			err = errors.Join(err, os.Chmod(path, info.Mode()))
			continue
		}
		` + putBack}
}

// naming names a copy after its prompt and its path.
func naming(expression string) []string {
	return []string{
		record, record + `; s.copies = prompt`,
		`s.copies++`, `_, again := s.first[path]`,
		copyName, `fmt.Sprintf("%d-%t-%x", s.copies, again, sha256.Sum256([]byte(` + expression + `)))`,
	}
}

// notTracking leaves some paths untracked.
func notTracking(condition string) []string {
	return []string{track, `if _, ok := s.first[path]; !ok && !(` + condition + `) {`}
}

// misspelling keeps a path under another name.
func misspelling(name string) []string {
	return []string{track, `name := filepath.Base(path); path = filepath.Join(filepath.Dir(path), ` + name + `); ` + track}
}

func bugs() []bug {
	const (
		capped, deletes, byPath = restore.Capped, restore.DeletesCreated, "tracking.by-path"
		// A bug that spoils any file breaks whichever of these the shrunk session meets.
		anyFile = restore.RevertsTracked + "|" + restore.UsesFirstBackup + "|" + deletes
	)
	return []bug{
		{"no cap", capped, []string{dropOld, ``}},
		{"cap of 99", capped, []string{`keep = 100`, `keep = 99`}},
		{"cap of 101", capped, []string{`keep = 100`, `keep = 101`}},
		{"cap of 50", capped, []string{`keep = 100`, `keep = 50`}},
		{"cap drops the newest", capped, []string{dropOld, `s.checkpoints = s.checkpoints[:min(len(s.checkpoints), keep)]`}},
		{"cap drops half", capped, []string{dropOld, `if len(s.checkpoints) > keep { s.checkpoints = s.checkpoints[keep/2:] }`}},
		{"cap counts prompt numbers", capped, []string{dropOld, `for s.checkpoints[0].prompt <= prompt-keep { s.checkpoints = s.checkpoints[1:] }`}},
		{"cap deletes first backups", anyFile, []string{dropOld, `if len(s.checkpoints) > keep { for _, saved := range s.first { os.Remove(saved) } }; ` + dropOld}},
		{"past the cap, restores the oldest", capped, []string{`c.prompt != prompt`, `c.prompt < prompt && c.prompt != prompt || c.prompt > prompt && len(s.checkpoints) < keep`}},
		{"a message restores its turn", restore.NotMidTurn, []string{`return false, nil`, `if prompt > s.checkpoints[0].prompt { return s.Restore(prompt - 1) }; return false, nil`}},
		{"no checkpoint while nothing is tracked", restore.EveryPrompt, []string{restored, `return len(s.first) > 0, err`}},

		{"every edit makes a first backup", anyFile, []string{track, `{`}},
		{"absence is taken for untracked", deletes, []string{track, `if s.first[path] == "" {`}},
		{"an edit overwrites the turn's checkpoint", anyFile, []string{track, `s.checkpoints[len(s.checkpoints)-1].copies[path], _ = s.save(path); ` + track}},
		{"a checkpoint forgets absence", deletes, []string{useLater, `if later := c.copies[path]; later != "" {`}},
		{"checkpoints share one map", anyFile, []string{`copies := map[string]string{}`, `copies := map[string]string{}; if n := len(s.checkpoints); n > 1 { copies = s.checkpoints[n-1].copies }`}},
		{"always restores the first backup", restore.RevertsTracked, []string{`saved = later`, `_ = later`}},
		{"leaves paths that were tracked later", anyFile, []string{`for path, saved := range s.first {`, `for path, saved := range c.copies {`}},
		{"deletes paths that were tracked later", restore.UsesFirstBackup, []string{useLater, `saved = ""; ` + useLater}},
		{"keeps created files", deletes, []string{remove, `continue`}},
		{"empties created files", deletes, []string{remove, `os.Truncate(path, 0)`}},
		{"fails on a file that is already gone", anyFile, []string{`os.RemoveAll`, `os.Remove`}},
		{"removes emptied folders", deletes, []string{remove, remove + `; if filepath.Base(filepath.Dir(path)) != "project" { os.Remove(filepath.Dir(path)) }`}},
		{"makes no folders", "restore.makes-folders", []string{makeFolder, `nil`}},
		{"makes one folder only", "restore.makes-folders", []string{makeFolder, `func() error { os.Mkdir(filepath.Dir(to), 0o755); return nil }()`}},
		{"does not bring deleted files back", anyFile, []string{putBack, `if _, gone := os.Stat(path); gone == nil { ` + putBack + ` }`}},
		{"a restore drops later checkpoints", "restore.goes-forward", []string{restored, `for s.checkpoints[len(s.checkpoints)-1].prompt > prompt { s.checkpoints = s.checkpoints[:len(s.checkpoints)-1] }; ` + restored}},
		{"a restore untracks what it deletes", anyFile, []string{remove, remove + `; delete(s.first, path)`}},
		{"a restore moves the copy", anyFile, []string{putBack, putBack + `; os.Remove(saved)`}},
		{"a restore leaves a spare file", restore.IgnoresUntracked, []string{putBack, `os.Rename(path, path+".orig"); ` + putBack}},
		{"tracks at most 32 files", deletes, notTracking(`len(s.first) >= 32`)},
		{"panics on a deleted file", byPath, []string{eachPath, eachPath + ` info, _ := os.Stat(path); _ = info.Size();`}},

		{"forgets modes", byPath, []string{setMode, `os.Chmod(to, info.Mode()&0|0o644)`}},
		{"keeps only the executable bit", byPath, []string{setMode, `os.Chmod(to, info.Mode()|0o644)`}},
		{"sets the mode only of new files", byPath, []string{writeData, `os.WriteFile(to, data, info.Mode())`, setMode, `nil`}},
		{"misses a change of mode alone", byPath, []string{putBack, `a, gone := os.ReadFile(path); if b, _ := os.ReadFile(saved); gone != nil || !bytes.Equal(a, b) { ` + putBack + ` }`}},

		{"does not truncate", anyFile, []string{writeData, `func() error { f, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE, 0o600); f.Write(data); f.Close(); return err }()`}},
		{"turns CRLF into LF", anyFile, mangling(`bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))`)},
		{"decodes as UTF-8", anyFile, mangling(`bytes.ToValidUTF8(data, []byte("\ufffd"))`)},
		{"adds a last newline", anyFile, mangling(`append(bytes.TrimSuffix(data, []byte("\n")), '\n')`)},
		{"drops a byte-order mark", anyFile, mangling(`bytes.TrimPrefix(data, []byte("\ufeff"))`)},
		{"stops at a zero byte", anyFile, mangling(`bytes.SplitN(data, []byte{0}, 2)[0]`)},
		{"reads 4 KiB", anyFile, mangling(`data[:min(len(data), 4096)]`)},
		{"reads 64 KiB", anyFile, mangling(`data[:min(len(data), 65536)]`)},
		{"takes empty for absent", anyFile, []string{`if errors.Is(err, fs.ErrNotExist) {`, `if data, _ := os.ReadFile(saved); errors.Is(err, fs.ErrNotExist) || len(data) == 0 {`}},
		{"compares sizes", anyFile, skippingIf(`len(a) == len(b)`)},
		{"compares the first 4 KiB", anyFile, skippingIf(`bytes.Equal(a[:min(len(a), 4096)], b[:min(len(b), 4096)])`)},
		{"compares without white space", anyFile, skippingIf(`slices.Equal(strings.Fields(string(a)), strings.Fields(string(b)))`)},

		{"names copies by base name", anyFile, naming(`filepath.Base(path)`)},
		{"names copies with _ for /", anyFile, naming(`strings.ReplaceAll(path, "/", "_")`)},
		{"names copies without the extension", anyFile, naming(`strings.TrimSuffix(path, filepath.Ext(path))`)},
		{"names copies in lower case", anyFile, naming(`strings.ToLower(path)`)},
		{"skips dotfiles", anyFile, notTracking(`filepath.Base(path)[0] == '.'`)},
		{"skips node_modules", anyFile, notTracking(`strings.Contains(path, "node_modules")`)},
		{"skips paths outside the project", anyFile, notTracking(`!strings.Contains(path, "project")`)},
		{"splits names at spaces", deletes, misspelling(`strings.Fields(name)[0]`)},
		{"escapes non-ASCII names", deletes, misspelling(`strings.Trim(strconv.QuoteToASCII(name), "\"")`)},
		{"restores names in lower case", anyFile + "|" + restore.IgnoresUntracked, []string{putBack, `err = errors.Join(err, copyFile(saved, filepath.Join(filepath.Dir(path), strings.ToLower(filepath.Base(path)))))`}},
		{"takes names for patterns", deletes, []string{remove, `found, _ := filepath.Glob(path); for _, each := range found { os.Remove(each) }`}},
	}
}
