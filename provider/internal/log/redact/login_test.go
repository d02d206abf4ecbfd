package redact

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASpaceEndsAURLInATextButNotInAnAddress(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "https://h/r", AddressWithoutLogin("https://ci:two words@h/r"))
	assert.Equal(t, "s3://b refuses me@corp at https://h", WithoutLogins("s3://b refuses me@corp at https://ci:pw@h"))
}
