package parallel

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAPanicReachesTheCaller(t *testing.T) {
	assert.Panics(t, func() { Each(4, func(int) { panic("a bug") }) })
}
