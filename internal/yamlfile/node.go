// Package yamlfile reads the YAML that people write by hand: configs,
// scenarios and provider files. It decodes strictly, keeps each scalar as it
// was typed, and reports mistakes with file, line, column and a suggestion.
package yamlfile

import (
	"encoding/json"
	"regexp"
	"strings"
)

// Kind is the shape of a Node.
type Kind int

// The shapes of a Node.
const (
	Null Kind = iota
	Scalar
	Mapping
	Sequence
)

// String names the kind as an error message would.
func (k Kind) String() string {
	return [...]string{"nothing", "a single value", "keys and values", "a list"}[k]
}

// Node is a YAML value with anchors, aliases and merge keys resolved.
type Node struct {
	Kind    Kind
	Text    string  // a Scalar as typed, without its quotes: 0123 stays "0123"
	Quoted  bool    // the Scalar is text for certain: in quotes, a block or tagged !!str
	Entries []Entry // a Mapping's entries, in file order
	Items   []*Node // a Sequence's items
	Pos     Pos

	substitute Substitution
}

// Entry is one key of a mapping and its value.
type Entry struct {
	Key   string
	Pos   Pos // of the key
	Value *Node
}

// Errorf returns an error that points at the node.
func (n *Node) Errorf(format string, args ...any) error {
	return n.Pos.Errorf(format, args...)
}

// Expect returns an error unless the node has the given kind.
func (n *Node) Expect(kind Kind) error {
	if n.Kind == kind {
		return nil
	}
	return n.Errorf("expected %s, found %s", kind, n.Kind)
}

// Get returns the value of a key, compared as Fold does, or nil.
func (n *Node) Get(key string) *Node {
	for _, entry := range n.Entries {
		if Fold(entry.Key) == Fold(key) {
			return entry.Value
		}
	}
	return nil
}

// A Substitution rewrites a scalar's text as it is decoded. If known is false,
// the target keeps its zero value.
type Substitution func(typed string) (text string, known bool, err error)

// Substitute makes Decode pass each scalar at or below the node through
// rewrite. Node.Text, and so what a Decoder sees, stays as typed.
func (n *Node) Substitute(rewrite Substitution) {
	n.substitute = rewrite
	for _, item := range n.Items {
		item.Substitute(rewrite)
	}
	for _, entry := range n.Entries {
		entry.Value.Substitute(rewrite)
	}
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// Fold reduces a key or keyword to what identifies it, so that allow_remote,
// Allow-Remote and allowRemote are the same.
func Fold(name string) string {
	return separators.Replace(strings.ToLower(name))
}

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?$`)

// Value returns the node as JSON data: nil, bool, json.Number, string, []any
// or map[string]any. Only a plain decimal is a number, so +14155550100, 0123
// and 12e3 stay text.
func (n *Node) Value() any {
	switch n.Kind {
	case Scalar:
		return n.scalarValue()
	case Sequence:
		items := make([]any, len(n.Items))
		for i, item := range n.Items {
			items[i] = item.Value()
		}
		return items
	case Mapping:
		fields := make(map[string]any, len(n.Entries))
		for _, entry := range n.Entries {
			fields[entry.Key] = entry.Value.Value()
		}
		return fields
	default:
		return nil
	}
}

func (n *Node) scalarValue() any {
	switch {
	case n.Quoted:
		return n.Text
	case strings.EqualFold(n.Text, "true"):
		return true
	case strings.EqualFold(n.Text, "false"):
		return false
	case jsonNumber.MatchString(n.Text):
		return json.Number(n.Text)
	default:
		return n.Text
	}
}
