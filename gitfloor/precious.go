package gitfloor

import (
	"path"
	"slices"
	"strings"
)

// cacheFolders hold installed dependencies and caches, wherever they are.
var cacheFolders = []string{
	"node_modules", "bower_components", ".pnpm-store", ".venv", ".tox", ".nox", "site-packages", ".terraform", "DerivedData", ".next", ".nuxt",
	".svelte-kit", ".angular", ".dart_tool", ".gradle", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".turbo", ".parcel-cache", ".zig-cache",
}

// outputFolders hold the same if git ignores them, and may hold anything if not.
var outputFolders = []string{
	"build", "dist", "out", "target", "obj", "_build", ".build", ".output", "zig-out", "vendor", "Pods", "venv", ".yarn", ".cache", "coverage", "htmlcov", ".nyc_output",
}

// isCache reports whether a folder's name shows it to be made by tools, whether or
// not git ignores it.
func isCache(folder string) bool { return slices.Contains(cacheFolders, path.Base(folder)) }

var regenerableEndings = []string{".log", ".pyc", ".o", ".obj", ".a", ".so", ".dylib", ".dll", ".exe", ".class", ".tsbuildinfo", ".DS_Store"}

// Regenerable reports whether an ignored path is, by its name, something that a
// build or an install makes again. It says nothing of paths that git does not ignore.
func Regenerable(name string, folder bool) bool {
	if folder {
		return isCache(name) || slices.Contains(outputFolders, path.Base(name))
	}
	return slices.ContainsFunc(regenerableEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}
