// Package providers lists the built-in providers, and opens one by its name or
// from a provider file.
package providers

import (
	"embed"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hookvet/hookvet/internal/yamlfile"
	"github.com/hookvet/hookvet/simulator"
	"github.com/hookvet/hookvet/simulator/providers/internal/paypal"
	"github.com/hookvet/hookvet/simulator/providers/internal/providerfile"
	"github.com/hookvet/hookvet/simulator/providers/internal/stripe"
	"github.com/hookvet/hookvet/simulator/providers/internal/twilio"
	"github.com/hookvet/hookvet/simulator/providers/internal/whatsapp"
	"github.com/hookvet/hookvet/simulator/providers/internal/wire"
)

type builtIn struct {
	name  string
	flows func() []string
	open  func(simulator.Settings) (simulator.Provider, error)
}

var builtIns = []builtIn{
	{"stripe", stripe.Flows, stripe.New},
	{"whatsapp", whatsapp.Flows, whatsapp.New},
	fromFile("adyen"),
	fromFile("lemonsqueezy"),
	fromFile("mercadopago"),
	fromFile("mollie"),
	fromFile("paddle"),
	{"paypal", paypal.Flows, paypal.New},
	fromFile("paystack"),
	fromFile("polar"),
	fromFile("razorpay"),
	fromFile("revenuecat"),
	fromFile("square"),
	fromFile("standard-webhooks"),
	{"twilio", twilio.Flows, twilio.New},
}

//go:embed builtin/*.yaml
var files embed.FS

func fromFile(name string) builtIn {
	data, _ := files.ReadFile("builtin/" + name + ".yaml") // BuiltIn refuses the empty file that a wrong name gives.
	file := providerfile.BuiltIn(name+".yaml", data)
	return builtIn{
		name:  name,
		flows: func() []string { return file().FlowNames() },
		open:  func(settings simulator.Settings) (simulator.Provider, error) { return file().Open(settings) },
	}
}

// Names lists the built-in providers.
func Names() []string {
	names := make([]string, len(builtIns))
	for i, b := range builtIns {
		names[i] = b.name
	}
	return names
}

// Flows lists a built-in provider's flows, the default first. It is nil for any other name.
func Flows(name string) []string {
	if b, ok := find(name); ok {
		return b.flows()
	}
	return nil
}

// Open returns a built-in provider, or the one that a file describes. A relative
// path starts from dir. A wrong name, flow, secret or option is a
// *simulator.SettingError; a mistake inside a file names its line.
func Open(name, dir string, settings simulator.Settings) (simulator.Provider, error) {
	if b, ok := find(name); ok {
		return b.open(settings)
	}
	if !strings.ContainsAny(name, `./\`) {
		return nil, &simulator.SettingError{Key: "provider", Reason: fmt.Sprintf("unknown provider %q", name), Choices: Names()}
	}
	path := name
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, name)
	}
	data, err := yamlfile.Read(path)
	if err != nil {
		return nil, &simulator.SettingError{Key: "provider", Reason: fmt.Sprintf("cannot read the provider file: %v", err)}
	}
	file, err := providerfile.Parse(path, data)
	if err != nil {
		return nil, err
	}
	return file.Open(settings)
}

// Lint checks the text of a provider file. The path is only for messages.
func Lint(path string, data []byte) error {
	file, err := providerfile.Parse(path, data)
	if err == nil {
		_, err = file.Open(simulator.Settings{})
	}
	return err
}

// Schema returns the JSON Schema of a provider file, for editors.
func Schema() []byte { return providerfile.Schema() }

// Decimals is how many digits of an amount in minor units follow the point, by ISO 4217.
func Decimals(currency string) int { return wire.Decimals(currency) }

func find(name string) (builtIn, bool) {
	i := slices.IndexFunc(builtIns, func(b builtIn) bool { return yamlfile.Fold(b.name) == yamlfile.Fold(name) })
	if i < 0 {
		return builtIn{}, false
	}
	return builtIns[i], true
}
