package gitfloor

import (
	"path"
	"slices"
	"strings"
)

// regenerableFolders hold dependencies, build output and caches.
var regenerableFolders = []string{
	"node_modules", "bower_components", ".pnpm-store", ".yarn", "vendor", "Pods", ".venv", "venv", ".tox", ".nox", "site-packages", ".terraform",
	"build", "dist", "out", "target", "obj", "_build", ".build", "DerivedData", ".next", ".nuxt", ".output", ".svelte-kit", ".angular", ".dart_tool", ".gradle", "zig-out",
	"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".cache", ".turbo", ".parcel-cache", ".zig-cache", "coverage", "htmlcov", ".nyc_output",
}

var regenerableEndings = []string{".log", ".pyc", ".o", ".obj", ".a", ".so", ".dylib", ".dll", ".exe", ".class", ".tsbuildinfo", ".DS_Store"}

// Regenerable reports whether an ignored path is, by its name, something that a
// build or an install makes again. It says nothing of paths that git does not ignore.
func Regenerable(name string, folder bool) bool {
	if folder {
		return slices.Contains(regenerableFolders, path.Base(name))
	}
	return slices.ContainsFunc(regenerableEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}
