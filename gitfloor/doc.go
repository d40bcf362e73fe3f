// Package gitfloor knows what git holds of a working tree.
package gitfloor
