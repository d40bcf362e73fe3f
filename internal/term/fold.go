package term

import (
	"slices"
	"strings"
)

// Entry is one line of a folded list: a name by its place in the list, or a folder that stands for several.
type Entry struct {
	// Folder ends in a slash, and is empty for a single name.
	Folder string
	Places []int
}

// Fold shortens a list of paths to some number of entries, by opening the folders with the fewest in them first.
// If the top has more than that, the rest are left over. The entries keep the order of their first paths.
func Fold(names []string, most int) (entries []Entry, leftOver int) {
	all := Entry{Places: make([]int, len(names))}
	for i := range names {
		all.Places[i] = i
	}
	if len(names) <= most {
		for i := range names {
			entries = append(entries, Entry{Places: all.Places[i : i+1]})
		}
		return entries, 0
	}
	entries = all.open(names)
	for len(entries) <= most {
		best, inside := -1, []Entry(nil)
		for i, entry := range entries {
			if entry.Folder == "" {
				continue
			}
			if opened := entry.open(names); len(entries)+len(opened)-1 <= most && (best < 0 || len(opened) < len(inside)) {
				best, inside = i, opened
			}
		}
		if best < 0 {
			return entries, 0
		}
		entries = slices.Replace(entries, best, best+1, inside...)
	}
	for _, entry := range entries[most:] {
		leftOver += len(entry.Places)
	}
	return entries[:most], leftOver
}

// open lists what lies directly in a folder. A folder with one name under it is that name.
func (e Entry) open(names []string) (entries []Entry) {
	folders := map[string]int{}
	for _, place := range e.Places {
		first, rest, _ := strings.Cut(names[place][len(e.Folder):], "/")
		folder := e.Folder + first + "/"
		if at, met := folders[folder]; met && rest != "" {
			entries[at].Folder, entries[at].Places = folder, append(entries[at].Places, place)
			continue
		} else if rest != "" {
			folders[folder] = len(entries)
		}
		entries = append(entries, Entry{Places: []int{place}})
	}
	return entries
}
