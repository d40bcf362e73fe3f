package host

import (
	"errors"
	"sync"
)

// flushers is how many files are flushed at once. The disk takes them together.
const flushers = 16

// Flush makes some files, and the names in some folders, outlast a power cut.
func Flush(names ...string) error {
	if len(names) == 0 {
		return nil
	}
	failures := make([]error, min(flushers, len(names)))
	var workers sync.WaitGroup
	for worker := range failures {
		workers.Go(func() {
			for i := worker; i < len(names) && failures[worker] == nil; i += flushers {
				failures[worker] = flush(Native(names[i]))
			}
		})
	}
	workers.Wait()
	return errors.Join(errors.Join(failures...), emptyDiskCache(Native(names[0])))
}
