package receiver

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
)

//go:embed configs/*.yaml
var configs embed.FS

var defaultFlows = map[string]string{"stripe": "payment_intent", "whatsapp": "inbound"}

// HookvetConfig returns the hookvet config that tests this receiver, started as
// two replicas by command. An empty flow means the provider's default.
func HookvetConfig(provider, flow string, command []string) ([]byte, error) {
	flow = cmp.Or(flow, defaultFlows[provider])
	config, err := configs.ReadFile("configs/" + provider + "-" + flow + ".yaml")
	if err != nil {
		return nil, fmt.Errorf("the reference receiver serves stripe payment_intent, whatsapp inbound and whatsapp status, not %q with flow %q", provider, flow)
	}
	if len(command) == 0 {
		return nil, errors.New("no command to start the reference receiver with")
	}
	argv, err := json.Marshal(command) // a JSON array is also a YAML list
	if err != nil {
		return nil, err
	}
	return bytes.Replace(config, []byte("[hookvet, receiver]"), argv, 1), nil
}
