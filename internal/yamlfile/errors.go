package yamlfile

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Pos is a place in a file. The zero Pos is nowhere, and its errors are bare
// messages.
type Pos struct {
	File         string
	Line, Column int // counted from 1, in characters

	source *source
	isKey  bool
}

// source is held by pointer, so that printing a Pos never prints the file.
type source struct{ lines []string }

// IsSet reports whether the position is in a file.
func (p Pos) IsSet() bool { return p.Line > 0 }

// String returns file:line:column.
func (p Pos) String() string {
	if !p.IsSet() {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Find returns the position of the first match at or after this one, to point
// inside a long value. If there is none, it returns this position.
func (p Pos) Find(pattern *regexp.Regexp) Pos {
	if p.source == nil {
		return p
	}
	skip := p.Column - 1
	for i := p.Line - 1; i < len(p.source.lines); i, skip = i+1, 0 {
		line := []rune(p.source.lines[i])
		rest := string(line[min(skip, len(line)):])
		if match := pattern.FindStringIndex(rest); match != nil {
			p.Line, p.Column = i+1, skip+utf8.RuneCountInString(rest[:match[0]])+1
			break
		}
	}
	return p
}

// Errorf returns an *Error at this position. It wraps an error given with %w.
func (p Pos) Errorf(format string, args ...any) error {
	return &Error{Pos: p, Err: fmt.Errorf(format, args...)}
}

// Unknown returns the error for a name that is not among the known ones, with
// the nearest of them as a suggestion: `unknown rule "x"`.
func (p Pos) Unknown(what, name string, known []string) error {
	err := &Error{Pos: p, Err: fmt.Errorf("unknown %s %q", what, name)}
	if nearest := Suggest(name, known); nearest != "" {
		err.Hint = fmt.Sprintf("did you mean %q?", nearest)
	} else if len(known) > 0 {
		err.Hint = "expected one of: " + strings.Join(known, ", ")
	}
	return err
}

// Error is a mistake in a file.
type Error struct {
	Pos  Pos
	Err  error
	Hint string // shown beside the caret
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// Error returns the position and cause, then the source line with its secrets
// starred out, and a caret.
func (e *Error) Error() string {
	text := printable(hideCredentials(e.Err.Error()))
	if where := e.Pos.String(); where != "" {
		text = where + ": " + text
	}
	line, caret, ok := e.Pos.excerpt()
	if !ok {
		return strings.TrimSuffix(text+"; "+printable(e.Hint), "; ")
	}
	gutter := fmt.Sprintf("%5d", e.Pos.Line)
	text += fmt.Sprintf("\n%s | %s\n%*s | %*s^ %s", gutter, line, len(gutter), "", caret, "", printable(e.Hint))
	return strings.TrimSuffix(text, " ")
}

const excerptWidth = 120

// excerpt returns the source line to show and the caret's offset in it.
func (p Pos) excerpt() (text string, caret int, ok bool) {
	if p.source == nil || p.Line < 1 || p.Line > len(p.source.lines) {
		return "", 0, false
	}
	line := []rune(printable(p.source.safeLine(p.Line - 1)))
	caret = min(max(p.Column-1, 0), len(line))
	if p.isKey {
		// A misspelt key gives no sign that its value is a secret.
		if key, value, _ := strings.Cut(string(line[caret:]), ":"); strings.TrimSpace(value) != "" {
			line = []rune(string(line[:caret]) + key + ": …")
		}
	}
	if cut := caret - excerptWidth/2; cut > 0 && len(line) > excerptWidth {
		line, caret = append([]rune("…"), line[cut:]...), caret-cut+1
	}
	if len(line) > excerptWidth {
		line = append(line[:excerptWidth], '…')
	}
	return strings.TrimRight(string(line), " "), caret, true
}

// printable keeps a file's control characters away from the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return ' '
		}
		return r
	}, text)
}
