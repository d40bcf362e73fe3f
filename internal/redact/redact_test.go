package redact_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/prewind/prewind/internal/redact"
)

func TestSecretsAndContentsAreLeftOut(t *testing.T) {
	for _, command := range []string{
		"API_KEY=hunter2 make", `export DB_PASSWORD="two hunter2"`, "curl -H 'Authorization: Bearer hunter2' x", "curl -u me:hunter2 x",
		"psql postgres://me:hunter2@db/x", "mysql -phunter2", "deploy --token hunter2", "deploy --api-key=hunter2", "curl 'x?access_token=hunter2'",
		"echo hunter2 > .env", "printf '%s; %s' a hunter2 | tee f", "cat > f <<E\nhunter2\nE", `python3 -c "write('hunter2')"`, "sed -i s/a/hunter2/ f",
		"use ghp_hunter2hunter2", "login 0a1b2c3d4e5f6a7b8hunter2", `curl -d '{"password": "hunter2"}' x`, "tee f <<< hunter2",
	} {
		assert.NotContains(t, redact.Command(command, 200), "hunter2", command)
		assert.NotContains(t, redact.Outline(command, 200), "=", command)
	}
	plain := "rm -rf build/ && mv config/settings.old.json config/settings.json"
	assert.Equal(t, plain, redact.Command(plain, 200))
	assert.Equal(t, plain, redact.Outline(plain, 200))
	assert.Equal(t, "echo …", redact.Outline("echo hunter2 > .env", 200))
}
