package filestore_test

import (
	"flag"
	"os"
	"testing"

	"github.com/prewind/prewind/examples/filestore"
	"github.com/prewind/prewind/spec/spectest"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the same sessions each time, unless the command line says otherwise
	os.Exit(m.Run())
}

func TestConforms(t *testing.T) {
	spectest.Check(t, spectest.Basic(), spectest.OnDisk(func(dir string) spectest.Checkpointer { return filestore.New(dir) }))
}
