package restore

// Reply is the SDK's answer to a request to rewind the files.
type Reply struct {
	// Error is empty if the SDK reports success, as it does even when some files failed.
	Error string `json:"error,omitempty"`
	// SkippedLinks counts every path that was skipped, links or not. An error comes with no count.
	SkippedLinks int `json:"skippedLinks"`
}

// Reply is what the SDK would answer. It does not read the terminal's setting for checkpoints.
func (p Plan) Reply() Reply {
	if p.Status != OK {
		return Reply{Error: p.Message()}
	}
	return Reply{SkippedLinks: p.Count(Skip)}
}
