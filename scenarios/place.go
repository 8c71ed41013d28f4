package scenarios

import (
	"fmt"

	"github.com/hookvet/hookvet/internal/yamlfile"
)

// A place is where a scenario or a step was written, with the places of its
// values and inner steps. For a scenario built in Go it only has a name.
type place struct {
	at     yamlfile.Pos
	values map[string]*yamlfile.Node
	inner  []place
}

// of is where a key's value stands, or failing that the step.
func (p place) of(key string) yamlfile.Pos {
	if node := p.values[key]; node != nil {
		return node.Pos
	}
	return p.at
}

// item is where the i-th item of a key's list stands.
func (p place) item(key string, i int) yamlfile.Pos {
	if node := p.values[key]; node != nil && i < len(node.Items) {
		return node.Items[i].Pos
	}
	return p.of(key)
}

func (p place) step(i int) place {
	if i < len(p.inner) {
		return p.inner[i]
	}
	return place{at: yamlfile.Pos{File: fmt.Sprintf("%s, step %d", p.at.File, i+1)}}
}

// mistake returns an error with a hint to show beside the caret.
func mistake(at yamlfile.Pos, hint, format string, args ...any) error {
	return &yamlfile.Error{Pos: at, Err: fmt.Errorf(format, args...), Hint: hint}
}
