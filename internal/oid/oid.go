// Package oid computes the ids that git gives its objects.
package oid

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"strconv"
)

// ErrMismatch is the error for bytes that are not the ones that their id stands for.
var ErrMismatch = errors.New("its bytes do not match their hash")

// Hash computes the id of the bytes that are written to it.
type Hash struct{ hash.Hash }

// Header is what comes before an object's bytes, in its hash and in its file.
func Header(kind string, size int64) []byte {
	return append(strconv.AppendInt([]byte(kind+" "), size, 10), 0)
}

// New starts the SHA-1 id of an object.
func New(kind string, size int64) Hash { return Like("", kind, size) }

// Like starts an id of the same form as another, which may be a SHA-256.
func Like(id, kind string, size int64) Hash {
	h := sha1.New()
	if len(id) == 2*sha256.Size {
		h = sha256.New()
	}
	h.Write(Header(kind, size))
	return Hash{h}
}

// ID is the id, in hexadecimal.
func (h Hash) ID() string { return hex.EncodeToString(h.Sum(nil)) }

// Of is the SHA-1 id of an object.
func Of(kind string, data []byte) string {
	h := New(kind, int64(len(data)))
	h.Write(data)
	return h.ID()
}

// Blob is the SHA-1 id of a file's bytes.
func Blob(data []byte) string { return Of("blob", data) }

// Valid reports whether a text has the form of an id.
func Valid(id string) bool {
	_, err := hex.DecodeString(id)
	return err == nil && (len(id) == 2*sha1.Size || len(id) == 2*sha256.Size)
}

// Copy copies an object's bytes, and fails unless they are whole and match their id.
func Copy(to io.Writer, from io.Reader, id, kind string, size int64) error {
	h := Like(id, kind, size)
	if _, err := io.CopyN(io.MultiWriter(to, h), from, size); err != nil {
		return err
	}
	if h.ID() != id {
		return ErrMismatch
	}
	return nil
}
