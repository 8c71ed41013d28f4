package console

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hookvet/hookvet/reports/history"
)

// tell prints a line for each thing that has happened since the last call.
func (c *console) tell() {
	for _, r := range c.manual.News() {
		switch {
		case r.Open != nil:
			// An object that the app has just made is what the next change will be about.
			c.subject = r.Subject
		case r.Change != nil:
			c.latest[r.Subject] = r.Change.Label
		}
		if line := describe(r); line != "" && r.Subject != 0 {
			c.print(fmt.Sprintf("#%d %s", r.Subject, line))
		} else if line != "" {
			c.print(line)
		}
	}
}

func describe(r *history.Record) string {
	switch {
	case r.Open != nil:
		return describeSubject(r.Open)
	case r.Change != nil && r.Change.ByReceiver:
		return fmt.Sprintf("%s, through the API: now %s", r.Change.Verb, r.Change.State)
	case r.Change != nil:
		return fmt.Sprintf("%s: now %s", r.Change.Verb, r.Change.State)
	case r.Drop != nil:
		return "dropped " + typesOf(r.Drop.Events)
	case r.Attempt != nil:
		return describeAttempt(r.Attempt)
	case r.Call != nil && r.Call.Unsimulated:
		return fmt.Sprintf("API %s %s: %d, not simulated", r.Call.Method, r.Call.Path, r.Call.Status)
	case r.Call != nil:
		return fmt.Sprintf("API %s %s: %d", r.Call.Method, r.Call.Path, r.Call.Status)
	case r.Log != nil:
		return r.Log.Process + ": " + r.Log.Line
	}
	return ""
}

func describeSubject(o *history.Open) string {
	parts := []string{"order " + o.Order}
	if o.Adopted {
		parts[0] = "made by the app"
	}
	for _, name := range slices.Sorted(maps.Keys(o.IDs)) {
		parts = append(parts, name+" "+o.IDs[name])
	}
	return strings.Join(parts, ", ")
}

func describeAttempt(a *history.Attempt) string {
	sent := "sent " + typesOf(a.Events)
	if a.Forge != "" {
		sent += ", forged (" + a.Forge + ")"
	}
	if a.Try > 1 {
		sent += fmt.Sprint(", try ", a.Try)
	}
	switch {
	case a.Status == 0:
		return sent + ": " + a.Error
	case a.Acked || a.Reply == "":
		return fmt.Sprintf("%s: %d in %s", sent, a.Status, a.Took.Round(100*time.Microsecond))
	}
	return fmt.Sprintf("%s: %d %.120q", sent, a.Status, strings.TrimSpace(a.Reply))
}

func typesOf(events []history.Event) string {
	var types []string
	for _, event := range events {
		types = append(types, event.Type)
	}
	return strings.Join(types, ", ")
}
