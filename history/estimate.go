package history

// Estimate is what a path held at some time.
type Estimate struct {
	// Version is the likeliest. Unless Known is set, its Kind says only whether there was a file.
	Version
	// Known is set if Version is a whole content, or an absence.
	Known bool
	// Certain is set only if the evidence proves it, to the byte.
	Certain bool
	// Presumed is set if all that speaks for the path's absence is that git did not have it.
	Presumed bool
	// Earlier is set if the file changed at a time that is not known. It held this if the change came later.
	Earlier *Estimate
}

// Same reports whether two estimates of one path are known to agree. A file that cannot be read is the same only as itself.
func (e Estimate) Same(other Estimate) bool {
	return e.Known && other.Known && (e.SameContent(other.File) || e.Kind == other.Kind && e.ID+other.ID == "")
}

// Difference is what a path held at two times, between which it changed or may have.
type Difference struct {
	Path   string   `json:"path"`
	Before Estimate `json:"before"`
	After  Estimate `json:"after"`
	// Causes are what changed it, in order, as far as is known.
	Causes []Cause `json:"causes"`
}
