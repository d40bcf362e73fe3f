// Package release orders the versions of Claude Code.
package release

import (
	"slices"
	"strconv"
	"strings"
)

// Numbers are the three of a version such as "2.1.358" or "v2.1.0-beta", or nil if it is none.
func Numbers(version string) (numbers []int) {
	version, _, _ = strings.Cut(strings.TrimPrefix(version, "v"), "-")
	for part := range strings.SplitSeq(version, ".") {
		number, err := strconv.ParseUint(part, 10, 30)
		if err != nil {
			return nil
		}
		numbers = append(numbers, int(number))
	}
	if len(numbers) != 3 {
		return nil
	}
	return numbers
}

// Compare orders versions. What is no version comes first.
func Compare(a, b string) int { return slices.Compare(Numbers(a), Numbers(b)) }

// Before reports whether a version is known to be older than another.
func Before(version, other string) bool {
	return Numbers(version) != nil && Compare(version, other) < 0
}
