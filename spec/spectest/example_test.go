package spectest_test

import (
	"fmt"

	"github.com/prewind/prewind/spec"
	"github.com/prewind/prewind/spec/spectest"
)

// forgetful claims to restore, and does nothing.
type forgetful struct{}

func (forgetful) Checkpoint(int) error      { return nil }
func (forgetful) Track(string) error        { return nil }
func (forgetful) Restore(int) (bool, error) { return true, nil }

func ExampleVerify() {
	scenario, _ := spec.Parse("example", "sdk\nprompt\nedit a.txt new\nrewind 1 code")
	subject, _ := spectest.OnDisk(func(string) spectest.Checkpointer { return forgetful{} })()
	fmt.Println(spectest.Verify(scenario, spectest.Basic(), subject))
	_ = subject.Close()
	// Output:
	// rule restore.deletes-created: A path recorded as absent is deleted, whatever it holds now, and no folder is ever removed.
	//
	// # From example. Save this, and run `prewind simulate` on it.
	// sdk
	// prompt
	//   edit a.txt new
	// rewind 1 code
	// expect absent a.txt
	//
	// after `rewind 1 code`, a.txt:
	//   expected: absent
	//   got:      "new\n" with mode 644
}

func ExampleLawsNamed() {
	var err error
	profile := spectest.AtLeast()
	profile.ProjectOnly = true
	profile.Laws, err = spectest.LawsNamed("whole-tree", "only-restores-write", "failures-change-nothing")
	fmt.Println(profile.Laws[0].Sentence, err)
	// Output: a restore puts every file of the project back as it was at the prompt <nil>
}
