package transcript

import "unicode/utf16"

// LongestSlug is where Claude Code cuts a folder's name and adds a hash.
const LongestSlug = 200

// Slug is the name that a folder's transcripts are filed under, less any hash.
func Slug(folder string) string {
	var name []byte
	for _, unit := range utf16.Encode([]rune(folder)) {
		if letter := unit | 0x20; (letter < 'a' || letter > 'z') && (unit < '0' || unit > '9') {
			unit = '-'
		}
		name = append(name, byte(unit))
	}
	return string(name[:min(len(name), LongestSlug)])
}
