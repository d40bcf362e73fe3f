package ignore

import (
	"path"
	"slices"
	"strings"
)

// cacheFolders hold installed dependencies and caches, wherever they are.
var cacheFolders = []string{
	"node_modules", "bower_components", ".pnpm-store", ".venv", ".tox", ".nox", "site-packages", ".terraform",
	"DerivedData", ".next", ".nuxt", ".svelte-kit", ".angular", ".dart_tool", ".gradle", "__pycache__",
	".pytest_cache", ".mypy_cache", ".ruff_cache", ".turbo", ".parcel-cache", ".zig-cache",
}

// outputFolders and outputEndings are what builds tend to write, if git ignores them.
var (
	outputFolders = []string{
		"build", "dist", "out", "target", "obj", "_build", ".build", ".output", "zig-out", "vendor", "Pods", "venv",
		".yarn", ".cache", "coverage", "htmlcov", ".nyc_output",
	}
	outputEndings = []string{
		".log", ".pyc", ".o", ".obj", ".a", ".so", ".dylib", ".dll", ".exe", ".class", ".tsbuildinfo", ".DS_Store",
	}
)

// IsCache reports whether a folder's name shows it to be made by tools.
func IsCache(folder string) bool { return slices.Contains(cacheFolders, path.Base(folder)) }

// LooksLikeOutput reports whether an ignored path is named as something that a
// build or an install makes again. That is a hint, and no proof.
func LooksLikeOutput(name string, folder bool) bool {
	if folder {
		return IsCache(name) || slices.Contains(outputFolders, path.Base(name))
	}
	return slices.ContainsFunc(outputEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}
