package host

import (
	"os"
	"path"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Fold is the same for two names that a disk which ignores letter case takes for one.
func Fold(name string) string { return strings.ToLower(norm.NFC.String(name)) }

// Speller finds how the disk spells paths. On most users' disks, "src/app.ts"
// opens a file that is listed as "Src/App.ts". It remembers the folders that it
// has read, so make a new one after any change. The zero value is ready to use.
type Speller struct {
	mutex    sync.Mutex
	folders  map[string]string
	listings map[string]map[string]string
}

// Spelt is Own, with each part that exists spelt as the disk has it.
func Spelt(name string) string { return new(Speller).Spell(Own(name)) }

// Spell gives each part of a path that exists the spelling that the disk has for it.
func (s *Speller) Spell(name string) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.folders == nil {
		s.folders, s.listings = map[string]string{}, map[string]map[string]string{}
	}
	return s.spell(name)
}

func (s *Speller) spell(name string) string {
	if name == "/" {
		return name
	}
	given, base := path.Dir(name), path.Base(name)
	folder, ok := s.folders[given]
	if !ok {
		folder = s.spell(given)
		s.folders[given] = folder
	}
	if mayDiffer(folder, base) {
		if listing := s.listing(folder); listing[base] != base && listing[Fold(base)] != "" {
			base = listing[Fold(base)]
		}
	}
	return path.Join(folder, base)
}

// mayDiffer spares reading the folder where the disk is seen to mind letter case.
func mayDiffer(folder, base string) bool {
	if utf8.RuneCountInString(base) != len(base) {
		return Exists(path.Join(folder, base))
	}
	swapped := strings.Map(func(r rune) rune {
		if unicode.IsUpper(r) {
			return unicode.ToLower(r)
		}
		return unicode.ToUpper(r)
	}, base)
	return swapped != base && Exists(path.Join(folder, swapped)) && Exists(path.Join(folder, base))
}

// listing has a folder's names, both under themselves and under their folded form.
func (s *Speller) listing(folder string) map[string]string {
	if s.listings[folder] == nil {
		entries, _ := os.ReadDir(Native(folder)) // then the given spelling stands
		listing := make(map[string]string, 2*len(entries))
		for _, entry := range entries {
			listing[Fold(entry.Name())] = entry.Name()
		}
		for _, entry := range entries {
			listing[entry.Name()] = entry.Name()
		}
		s.listings[folder] = listing
	}
	return s.listings[folder]
}

// IgnoresCase reports whether the disk around a path, which need not exist, ignores letter case.
func IgnoresCase(name string) bool {
	for !Exists(name) && name != "/" {
		name = path.Dir(name)
	}
	if entries, _ := os.ReadDir(Native(name)); len(entries) > 0 {
		name = path.Join(name, entries[0].Name()) // the folder itself may be where another disk is mounted
	}
	return mayDiffer(path.Dir(name), path.Base(name))
}
