package providers_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookvet/hookvet/simulator"
	"github.com/hookvet/hookvet/simulator/providers"
	"github.com/hookvet/hookvet/simulator/providers/internal/stage"
)

func TestOpenTakesANameAsPeopleTypeIt(t *testing.T) {
	for typed, want := range map[string]string{"Mercado Pago": "mercadopago", "standard_webhooks": "standard-webhooks", "WhatsApp": "whatsapp"} {
		provider, err := providers.Open(typed, "", simulator.Settings{})
		require.NoError(t, err)
		assert.Equal(t, want, provider.Traits().Name)
	}
}

func TestOpenSaysWhatIsWrongWithTheProvider(t *testing.T) {
	var wrong *simulator.SettingError
	_, err := providers.Open("strpe", "", simulator.Settings{})
	require.ErrorAs(t, err, &wrong)
	assert.Equal(t, providers.Names(), wrong.Choices)

	dir := t.TempDir()
	_, err = providers.Open("gateway.yaml", dir, simulator.Settings{})
	require.ErrorAs(t, err, &wrong)
	assert.Contains(t, wrong.Reason, filepath.Join(dir, "gateway.yaml"))

	text := []byte("changes: {pay: paid}\nbody: {{ordr}}")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "gateway.yaml"), text, 0o600))
	_, err = providers.Open("gateway.yaml", dir, simulator.Settings{})
	assert.ErrorContains(t, err, `gateway.yaml:2:7: unknown variable "ordr"`)
	assert.ErrorContains(t, providers.Lint("gateway.yaml", text), `gateway.yaml:2:7: unknown variable "ordr"`)
}

func TestSvixHeadersAreAnOption(t *testing.T) {
	s := stage.New(t, named("standard-webhooks"), simulator.Settings{Options: map[string]string{"header_prefix": "svix"}})
	_, events := s.Play(stage.Pay)
	request := s.Request(events[0])
	for _, name := range []string{"id", "timestamp", "signature"} {
		require.Empty(t, request.Header.Get("webhook-"+name))
		request.Header.Set("webhook-"+name, request.Header.Get("svix-"+name))
	}
	assert.True(t, verifiers["standard-webhooks"](t, s, request))
}
