package history

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/prewind/prewind/checkpoint"
	"github.com/prewind/prewind/internal/pathname"
	"github.com/prewind/prewind/internal/wire"
)

// VersionJSON is a Version as `prewind log --json` has it.
type VersionJSON struct {
	ID       string    `json:"id,omitempty"`
	Path     string    `json:"path"`
	SHA256   string    `json:"sha256,omitempty"`
	Size     *int64    `json:"size,omitempty"`
	Exact    bool      `json:"exact"`
	Reason   string    `json:"reason,omitempty"`
	Fragment bool      `json:"fragment,omitzero"`
	Symlink  bool      `json:"symlink,omitzero"`
	Present  bool      `json:"present,omitzero"`
	Time     time.Time `json:"time,omitzero"`
	Source   Source    `json:"source,omitempty"`
	Commit   string    `json:"commit,omitempty"`
	Keeper   Keeper    `json:"keeper,omitempty"`
	Cause    Cause     `json:"cause,omitzero"`
}

// JSON is what the version marshals as. It reads the bytes, for their digest.
func (v Version) JSON() VersionJSON {
	version := VersionJSON{ID: v.Name(), Path: pathname.Display(v.Path), Exact: v.Exact, Reason: v.Doubt, Fragment: v.Fragment,
		Symlink: v.Kind == checkpoint.Symlink, Time: v.Time, Source: v.From, Cause: v.Cause}
	version.SHA256, version.Size = v.digest()
	if v.Git != nil {
		version.Commit, version.Keeper = v.Git.Commit, v.Git.Keeper
	}
	return version
}

// digest gives as much of the SHA-256 and the size as can be had.
func (c Content) digest() (sum string, size *int64) {
	hash := sha256.New()
	if measured, err := c.Measured(); err == nil && measured.Copy(hash) == nil {
		return hex.EncodeToString(hash.Sum(nil)), &measured.Size
	} else if c.ID != "" && c.Size >= 0 {
		return "", &c.Size
	}
	return "", nil
}

// LossJSON is a Loss as `prewind lost --json` has it.
type LossJSON struct {
	VersionJSON
	How     How       `json:"how"`
	LostAt  time.Time `json:"lost_at"`
	LostTo  Cause     `json:"lost_to"`
	Gone    bool      `json:"gone"`
	Certain bool      `json:"certain"`
	Newer   bool      `json:"newer_work"`
	Command string    `json:"command,omitempty"`
}

// JSON is what the loss marshals as.
func (l Loss) JSON() LossJSON {
	return LossJSON{VersionJSON: l.Version.JSON(), How: l.How, LostAt: l.At, LostTo: l.By, Gone: l.Gone, Certain: l.Certain,
		Newer: l.Newer, Command: l.Command()}
}

func (v Version) MarshalJSON() ([]byte, error) { return wire.Marshal(v.JSON()) }
func (l Loss) MarshalJSON() ([]byte, error)    { return wire.Marshal(l.JSON()) }

// MarshalJSON gives a version's fields, and how sure the estimate is.
func (e Estimate) MarshalJSON() ([]byte, error) {
	return wire.Marshal(struct {
		VersionJSON
		Kind    checkpoint.Kind `json:"kind"`
		Known   bool            `json:"known"`
		Certain bool            `json:"certain"`
		Earlier *Estimate       `json:"earlier,omitzero"`
	}{e.JSON(), e.Kind, e.Known, e.Certain, e.Earlier})
}

// MarshalJSON describes the file without its bytes.
func (f File) MarshalJSON() ([]byte, error) {
	file := struct {
		Kind   checkpoint.Kind `json:"kind"`
		SHA256 string          `json:"sha256,omitempty"`
		Size   *int64          `json:"size,omitempty"`
		Mode   string          `json:"mode,omitempty"`
	}{Kind: f.Kind}
	file.SHA256, file.Size = f.digest()
	if f.KnownMode.Perm() == WholeMode.Perm() {
		file.Mode = fmt.Sprintf("%o", f.Mode.Perm())
	}
	return wire.Marshal(file)
}

// MarshalJSON gives the path in the form of the system that it came from.
func (p Problem) MarshalJSON() ([]byte, error) {
	type fields Problem
	return wire.Marshal(fields{pathname.Display(p.Path), p.Reason})
}
