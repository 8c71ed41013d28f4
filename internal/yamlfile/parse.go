package yamlfile

import (
	"errors"
	"io"
	"os"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// Limits on one file.
const (
	MaxBytes = 256 << 10
	MaxDepth = 64      // levels of nesting
	MaxNodes = 100_000 // values, counting each alias as a copy
)

// Read returns a file's bytes for Parse, reading little more than MaxBytes.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxBytes+1))
}

// ParseOne parses a file that must hold exactly one document.
func ParseOne(name string, data []byte) (*Node, error) {
	documents, err := Parse(name, data)
	switch {
	case err != nil:
		return nil, err
	case len(documents) == 0:
		return nil, Pos{File: name}.Errorf("the file is empty")
	case len(documents) > 1:
		return nil, documents[1].Errorf("a second document starts here, but this file may hold only one")
	}
	return documents[0], nil
}

// Parse returns a file's documents, leaving out empty ones. The name is only
// for messages.
func Parse(name string, data []byte) (documents []*Node, err error) {
	if len(data) > MaxBytes {
		return nil, Pos{File: name}.Errorf("the file is larger than the limit of %d KiB", MaxBytes>>10)
	}
	text := lineEnds.Replace(strings.TrimPrefix(string(data), "\ufeff"))
	b := &builder{file: name, source: &source{strings.Split(text, "\n")}}
	if err := b.checkCharacters(); err != nil {
		return nil, err
	}
	defer func() {
		// The YAML library panics on a few malformed inputs.
		if recover() != nil {
			documents, err = nil, Pos{File: name}.Errorf("the file is not valid YAML")
		}
	}()
	tokens := lexer.Tokenize(placeholder.ReplaceAllStringFunc(text, maskBraces.Replace))
	if err := b.checkNesting(tokens); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		return nil, b.syntaxError(err)
	}
	return b.documents(file)
}

// To YAML an unquoted {{order}} is a mapping inside a mapping. Its braces are
// swapped for two Unicode noncharacters while the file is parsed, which keeps
// every column in place.
const openMask, closeMask = '\ufdd0', '\ufdd1'

var (
	lineEnds     = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	placeholder  = regexp.MustCompile(`\{\{[\w .|-]*\}\}|\$\{[^{}\n]*\}`)
	maskBraces   = strings.NewReplacer("{", string(openMask), "}", string(closeMask))
	unmaskBraces = strings.NewReplacer(string(openMask), "{", string(closeMask), "}")
)

func (b *builder) checkCharacters() error {
	for i, line := range b.source.lines {
		if !utf8.ValidString(line) {
			return Pos{File: b.file, Line: i + 1, Column: 1}.Errorf("this line is not UTF-8: save the file as UTF-8")
		}
		for column, r := range []rune(line) {
			if unicode.IsControl(r) && r != '\t' || r == openMask || r == closeMask {
				return b.at(i+1, column+1).Errorf("the character %U is not allowed in YAML", r)
			}
		}
	}
	return nil
}

// checkNesting refuses deep brackets and runs of "- - -" before the parser,
// whose memory grows with the square of the depth, sees them.
func (b *builder) checkNesting(tokens token.Tokens) error {
	brackets, run := 0, 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(0, brackets-1)
		case token.SequenceEntryType, token.MappingKeyType:
			if t.Prev == nil || t.Prev.Position.Line != t.Position.Line {
				run = 0
			}
			run++
		default:
		}
		if brackets+run > MaxDepth {
			return tooDeep(b.pos(t))
		}
	}
	return nil
}

func tooDeep(pos Pos) error { return pos.Errorf("nested deeper than the limit of %d levels", MaxDepth) }

func (b *builder) syntaxError(err error) error {
	var syntax yaml.Error
	if !errors.As(err, &syntax) || syntax.GetToken() == nil {
		return Pos{File: b.file}.Errorf("the file is not valid YAML")
	}
	pos := b.pos(syntax.GetToken())
	line := b.source.lines[pos.Line-1]
	if tab := strings.IndexByte(line[:indentOf(line)], '\t'); tab >= 0 {
		return b.at(pos.Line, tab+1).Errorf("this line is indented with a tab, and YAML allows only spaces")
	}
	return &Error{
		Pos:  pos,
		Err:  errors.New("not valid YAML: " + unmaskBraces.Replace(syntax.GetMessage())),
		Hint: `check the indentation, and put quotes around text that holds ": " or starts with a symbol`,
	}
}
