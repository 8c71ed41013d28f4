// Package starter writes the config that a team begins with.
package starter

import (
	"bytes"
	_ "embed"
	"maps"
	"slices"
	"strings"
	"text/template"

	"github.com/hookvet/hookvet/simulator"
	"github.com/hookvet/hookvet/simulator/providers"
)

//go:embed config.tmpl
var configTemplate string

// Config returns a commented config. It is valid as it stands, and with any of
// its examples switched on. provider is a built-in name, or a provider file's path from dir.
func Config(provider, flow, dir string) ([]byte, error) {
	opened, err := providers.Open(provider, dir, simulator.Settings{Flow: flow})
	if err != nil {
		return nil, err
	}
	traits := opened.Traits()
	ids := opened.IDs(simulator.NewLedger(opened).Invent(0), 0)
	_, handshakes := opened.(simulator.Handshaker)

	// hookvet's own variables take the usual braces.
	t := template.New("").Delims("<<", ">>").Funcs(template.FuncMap{"join": strings.Join})
	var text bytes.Buffer
	err = template.Must(t.Parse(configTemplate)).Execute(&text, map[string]any{
		"Provider":   provider,
		"Traits":     traits,
		"Subject":    string(traits.Subject),
		"OtherFlows": slices.DeleteFunc(slices.Clone(providers.Flows(provider)), func(f string) bool { return f == traits.Flow }),
		"IDs":        slices.Sorted(maps.Keys(ids)),
		"Handshakes": handshakes,
	})
	return text.Bytes(), err
}
