// Package sheet prints titled lists for people to read.
package sheet

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/hookvet/hookvet/reports"
)

// A Row is a label and the text beside it.
type Row struct{ Label, Text string }

// A Sheet is an output that takes sections.
type Sheet struct {
	w       io.Writer
	style   reports.Style
	started bool
}

// New returns a Sheet that writes to w.
func New(w io.Writer) *Sheet { return &Sheet{w: w, style: reports.StyleOf(w)} }

// Section prints a title over its rows, or nothing if there are none.
func (s *Sheet) Section(title string, rows ...Row) {
	if len(rows) == 0 {
		return
	}
	s.Title(title)
	column := 0
	for _, row := range rows {
		column = max(column, ansi.StringWidth(Safe(row.Label)))
	}
	for _, row := range rows {
		label := Safe(row.Label)
		for line := range strings.SplitSeq(row.Text, "\n") {
			fmt.Fprintf(s.w, "  %s%s  %s\n", label, strings.Repeat(" ", column-ansi.StringWidth(label)), Safe(line))
			label = ""
		}
	}
}

// Title prints a line that stands apart.
func (s *Sheet) Title(title string) {
	if s.started {
		fmt.Fprintln(s.w)
	}
	if title, s.started = Safe(title), true; s.style.Terminal {
		title = ansi.Style{}.Bold().Styled(title)
	}
	fmt.Fprintln(s.w, title)
}

// Safe makes one line of text that may come from a file or a receiver, with nothing in it that a terminal obeys.
func Safe(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, ansi.Strip(strings.ToValidUTF8(text, "?")))
}

// Count puts a number before a noun with a regular plural.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
