// Package sheet lays out and words what the commands print, apart from reports.
package sheet

import (
	"fmt"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/hookvet/hookvet/internal/yamlfile"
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
		column = max(column, ansi.StringWidth(reports.Plain(row.Label)))
	}
	for _, row := range rows {
		label := reports.Plain(row.Label)
		for _, line := range s.style.Wrap(column+4, row.Text) {
			fmt.Fprintf(s.w, "  %s%s  %s\n", label, strings.Repeat(" ", column-ansi.StringWidth(label)), line)
			label = ""
		}
	}
}

// Title prints a line that stands apart.
func (s *Sheet) Title(title string) {
	if s.started {
		fmt.Fprintln(s.w)
	}
	if title, s.started = reports.Plain(title), true; s.style.Terminal {
		title = ansi.Style{}.Bold().Styled(title)
	}
	fmt.Fprintln(s.w, title)
}

// Count puts a number before a noun with a regular plural.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// mostChoices is the longest list of names that a message spells out.
const mostChoices = 20

// Choose returns the known name that a typed one stands for, or an error with a suggestion.
func Choose(what, typed string, known []string) (string, error) {
	name, err := yamlfile.Pos{}.Choose(what, typed, known)
	if err != nil && len(known) > mostChoices && yamlfile.Suggest(typed, known) == "" {
		err = yamlfile.Pos{}.Unknown(what, typed, nil)
	}
	return name, err
}
