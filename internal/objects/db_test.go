package objects_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/prewind/prewind/internal/objects"
	"github.com/prewind/prewind/internal/scratch"
)

func TestMakingTheRepositoryBesideASweep(t *testing.T) {
	for range 20 {
		dir := scratch.Dir(t) + "/store/v1"
		var users sync.WaitGroup
		for range 8 {
			users.Go(func() {
				db := objects.Open(dir)
				assert.NoError(t, db.Alone(t.Context(), func() error { return db.Sweep(nil) }))
			})
		}
		users.Wait()
	}
}
