package timeline

import (
	"slices"
	"strings"
	"time"

	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/reports/internal/plain"
)

// A LogLine is something the app printed. Its text is safe to print.
type LogLine struct {
	At      time.Duration
	Process string
	Text    string
}

const (
	// afterglow is how long after the offence the app may still be writing about it.
	afterglow = 100 * time.Millisecond
	// maxScanned bounds the search at each end of a story, so that a chatty app cannot make reporting quadratic.
	maxScanned = 1000
)

// log picks the app's lines that belong to a subject. Stories run side by
// side, so lines that name the subject come first; only if there are none are
// the last lines before the offence shown.
func (x *Index) log(subject *history.Subject, start time.Time, offence *history.Record, limit int) []LogLine {
	records := between(x.logs, start, offence.At.Add(afterglow))
	if len(records) > 2*maxScanned {
		records = slices.Concat(records[:maxScanned], records[len(records)-maxScanned:])
	}
	names := namesOf(subject)
	named := slices.DeleteFunc(slices.Clone(records), func(r *history.Record) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(r.Log.Line, name) })
	})
	// A lone subject owns every line, also a stack trace that names nobody.
	if lone := subject.Play.Alone && len(subject.Play.Subjects) == 1; len(named) > 0 && !lone {
		records = named
	} else if before := records[:firstAt(records, offence.At)]; len(before) > 0 && !lone {
		records = before
	}
	var lines []LogLine
	for _, r := range records[max(0, len(records)-limit):] {
		lines = append(lines, LogLine{At: r.At.Sub(start), Process: plain.Line(r.Log.Process), Text: plain.Line(r.Log.Line)})
	}
	return lines
}

// namesOf lists the ids by which an app's log may mention the subject.
func namesOf(subject *history.Subject) []string {
	var names []string
	if subject.Open != nil {
		names = append(names, subject.Open.Order)
		for _, id := range subject.Open.IDs {
			names = append(names, id)
		}
	}
	for _, r := range subject.Records {
		if r.Attempt != nil {
			for _, event := range r.Attempt.Events {
				names = append(names, event.ID)
			}
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}
