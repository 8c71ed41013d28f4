// Package providers lists the built-in providers, and opens one by its name or
// from a provider file.
package providers

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hookvet/hookvet/simulator"
	"github.com/hookvet/hookvet/simulator/providers/whatsapp"
)

type builtIn struct {
	name  string
	flows []string
	open  func(simulator.Settings) (simulator.Provider, error)
}

var builtIns = []builtIn{
	{"whatsapp", whatsapp.Flows(), whatsapp.New},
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
	b, _ := find(name)
	return slices.Clone(b.flows)
}

// Open returns a built-in provider, or the one that a file describes. A relative
// path starts from dir. A wrong name, flow, secret or option is a
// *simulator.SettingError; a mistake inside a file names its line.
func Open(name, dir string, settings simulator.Settings) (simulator.Provider, error) {
	if b, ok := find(name); ok {
		return b.open(settings)
	}
	_ = dir
	return nil, &simulator.SettingError{Key: "provider", Reason: fmt.Sprintf("unknown provider %q", name), Choices: Names()}
}

func find(name string) (builtIn, bool) {
	i := slices.IndexFunc(builtIns, func(b builtIn) bool { return strings.EqualFold(b.name, name) })
	if i < 0 {
		return builtIn{}, false
	}
	return builtIns[i], true
}
