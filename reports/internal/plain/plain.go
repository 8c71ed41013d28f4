// Package plain turns untrusted text, numbers and durations into words that
// are safe to show in a terminal, a page or an XML file.
package plain

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Text spells out every character that a terminal would obey, that XML forbids
// or that reorders its neighbours. Lines and tabs are kept.
func Text(s string) string {
	var out strings.Builder
	for _, r := range strings.ReplaceAll(s, "\r\n", "\n") {
		if hazardous(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func hazardous(r rune) bool {
	return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control, unicode.Noncharacter_Code_Point)
}

var unfold = strings.NewReplacer("\n", " ", "\t", " ")

// Line is Text on one line.
func Line(s string) string {
	return unfold.Replace(Text(s))
}

// Excerpt is the start of s on one line, without runs of spaces, in at most limit characters.
func Excerpt(s string, limit int) string {
	runes := []rune(strings.Join(strings.Fields(Text(s)), " "))
	if len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return string(runes)
}

// Count gives a number with its noun: "1 scenario", "2 deliveries".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, ok := strings.CutSuffix(noun, "ry"); ok {
		noun = stem + "rie"
	} else if strings.HasSuffix(noun, "sh") {
		noun += "e"
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// List names the first few items, and counts the rest.
func List(items []string, few int) string {
	if len(items) <= few+1 {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:few], ", "), len(items)-few)
}

// Duration gives two or three significant digits.
func Duration(d time.Duration) string {
	step := time.Second
	switch size := d.Abs(); {
	case size < time.Millisecond:
		step = 10 * time.Microsecond
	case size < 10*time.Millisecond:
		step = 100 * time.Microsecond
	case size < time.Second:
		step = time.Millisecond
	case size < time.Minute:
		step = 100 * time.Millisecond
	}
	return d.Round(step).String()
}

// Share gives part as a percentage of whole.
func Share(part, whole time.Duration) string {
	percent := 100 * part.Seconds() / whole.Seconds()
	switch {
	case percent < 0.1:
		return "<0.1%"
	case percent < 10:
		return fmt.Sprintf("%.1f%%", percent)
	}
	return fmt.Sprintf("%.0f%%", percent)
}
