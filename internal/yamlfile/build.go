package yamlfile

import (
	"slices"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

// builder turns the YAML library's syntax tree into Nodes.
type builder struct {
	file    string
	source  *source
	anchors map[string]*Node
	nodes   int
}

func (b *builder) at(line, column int) Pos {
	return Pos{File: b.file, Line: min(max(line, 1), len(b.source.lines)), Column: max(column, 1), source: b.source}
}

func (b *builder) pos(t *token.Token) Pos { return b.at(t.Position.Line, t.Position.Column) }

func (b *builder) documents(file *ast.File) ([]*Node, error) {
	var documents []*Node
	for _, document := range file.Docs {
		if document.Body == nil || document.Body.Type() == ast.DirectiveType {
			continue
		}
		b.anchors = map[string]*Node{}
		node, err := b.node(document.Body, 0)
		if err != nil {
			return nil, err
		}
		if node.Kind != Null {
			documents = append(documents, node)
		}
	}
	return documents, nil
}

func (b *builder) node(tree ast.Node, depth int) (*Node, error) {
	pos := b.pos(tree.GetToken())
	if err := b.count(pos, depth); err != nil {
		return nil, err
	}
	switch tree := tree.(type) {
	case *ast.NullNode:
		return &Node{Kind: Null, Pos: pos}, nil
	case *ast.MappingNode:
		return b.mapping(tree, depth)
	case *ast.SequenceNode:
		return b.sequence(tree, depth)
	case *ast.MappingKeyNode:
		return b.node(tree.Value, depth)
	case *ast.AnchorNode:
		node, err := b.node(tree.Value, depth)
		b.anchors[tree.Name.GetToken().Value] = node
		return node, err
	case *ast.AliasNode:
		return b.alias(tree.Value.GetToken().Value, pos, depth)
	case *ast.TagNode:
		return b.tagged(tree, depth)
	case *ast.LiteralNode:
		return &Node{Kind: Scalar, Text: unmaskBraces.Replace(tree.Value.Value), Quoted: true, Pos: pos}, nil
	default:
		t := tree.GetToken()
		quoted := t.Type == token.SingleQuoteType || t.Type == token.DoubleQuoteType
		return &Node{Kind: Scalar, Text: unmaskBraces.Replace(t.Value), Quoted: quoted, Pos: pos}, nil
	}
}

// count charges one value against the limits.
func (b *builder) count(pos Pos, depth int) error {
	if depth > MaxDepth {
		return tooDeep(pos)
	}
	if b.nodes++; b.nodes > MaxNodes {
		return pos.Errorf("the file holds more than the limit of %d values, counting each alias as a copy", MaxNodes)
	}
	return nil
}

func (b *builder) alias(name string, pos Pos, depth int) (*Node, error) {
	node, ok := b.anchors[name]
	if !ok {
		return nil, pos.Errorf("no anchor of this name comes before; put quotes around text that starts with *")
	}
	return node, b.countCopy(node, pos, depth)
}

func (b *builder) countCopy(node *Node, pos Pos, depth int) error {
	children := slices.Clone(node.Items)
	for _, entry := range node.Entries {
		children = append(children, entry.Value)
	}
	for _, child := range children {
		if err := b.countCopy(child, pos, depth+1); err != nil {
			return err
		}
	}
	// A long text weighs more, or copies of it could fill the memory.
	b.nodes += len(node.Text) / 64
	return b.count(pos, depth)
}

func (b *builder) tagged(tree *ast.TagNode, depth int) (*Node, error) {
	pos := b.pos(tree.Start)
	if tree.Start.Value != "!!str" {
		return nil, pos.Errorf("YAML tags are not supported; put quotes around text that starts with !")
	}
	node, err := b.node(tree.Value, depth)
	if err != nil {
		return nil, err
	}
	return &Node{Kind: Scalar, Text: node.Text, Quoted: true, Pos: pos}, node.Expect(Scalar)
}

func (b *builder) sequence(tree *ast.SequenceNode, depth int) (*Node, error) {
	node := &Node{Kind: Sequence, Pos: b.pos(tree.Start)}
	for _, value := range tree.Values {
		item, err := b.node(value, depth+1)
		if err != nil {
			return nil, err
		}
		node.Items = append(node.Items, item)
	}
	return node, nil
}

func (b *builder) mapping(tree *ast.MappingNode, depth int) (*Node, error) {
	node := &Node{Kind: Mapping, Pos: b.pos(tree.Start)}
	if !tree.IsFlowStyle && len(tree.Values) > 0 {
		node.Pos = b.pos(tree.Values[0].Key.GetToken())
	}
	own := map[string]Pos{}
	for _, pair := range tree.Values {
		entry, err := b.entry(pair, depth+1)
		if err != nil {
			return nil, err
		}
		if first, twice := own[entry.Key]; twice {
			return nil, repeatedKey(entry, first)
		}
		own[entry.Key] = entry.Pos
		node.Entries = append(node.Entries, entry)
	}
	return node, node.merge(own)
}

func (b *builder) entry(pair *ast.MappingValueNode, depth int) (Entry, error) {
	key, err := b.node(pair.Key, depth)
	if err != nil {
		return Entry{}, err
	}
	entry := Entry{Key: key.Text, Pos: key.Pos}
	entry.Pos.isKey = true
	if key.Kind == Null {
		entry.Key = pair.Key.GetToken().Value
	} else if err := key.Expect(Scalar); err != nil {
		return Entry{}, err
	}
	entry.Value, err = b.node(pair.Value, depth)
	return entry, err
}

// merge replaces a "<<" entry by the entries it brings. The mapping's own keys
// win, and after them the earlier source.
func (n *Node) merge(taken map[string]Pos) error {
	at := slices.IndexFunc(n.Entries, func(entry Entry) bool { return entry.Key == "<<" })
	if at < 0 {
		return nil
	}
	var sources List[*Node]
	if err := sources.DecodeYAML(n.Entries[at].Value); err != nil {
		return err
	}
	var merged []Entry
	for _, from := range sources {
		if err := from.Expect(Mapping); err != nil {
			return err
		}
		for _, entry := range from.Entries {
			if _, ok := taken[entry.Key]; !ok {
				taken[entry.Key] = entry.Pos
				merged = append(merged, entry)
			}
		}
	}
	n.Entries = slices.Replace(n.Entries, at, at+1, merged...)
	return nil
}
