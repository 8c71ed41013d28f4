package reports

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/reports/internal/plain"
)

// A loaded is what a report says of a run that sent sustained traffic.
type loaded struct{ *history.Load }

// loaded is nil unless the config was put under load.
func (c *config) loaded() *loaded {
	if load := c.histories[0].Load; load != nil {
		return &loaded{load}
	}
	return nil
}

// A figure is one line about a load. It has a Tone if it is bad news.
type figure struct {
	Label, Text string
	Tone        Verdict
}

// Figures tells the load in words.
func (l *loaded) Figures() []figure {
	figures := []figure{{Label: "Sent", Text: l.sent()}}
	if !l.Held() {
		figures = append(figures, figure{"Rate", fmt.Sprintf("hookvet could not hold the rate, because %s: %d left over %s late, and %d never did",
			l.HeldUp.Why(), l.Behind, history.Punctual, l.Unsent), Warn})
	}
	figures = append(figures, l.answers())
	if len(l.Latency) > 0 {
		figures = append(figures, l.latency())
	}
	return append(figures, l.drain(), figure{Label: "Judged", Text: l.sample()})
}

func (l *loaded) sent() string {
	asked := fmt.Sprintf("of %d asked for", l.Rate)
	if l.Rate == 0 {
		asked = "over " + plain.Count(l.Width, "connection")
	}
	return fmt.Sprintf("%s in %s, %.0f a second %s; %d repeated, %d out of order",
		plain.Count(l.Sent, "delivery"), plain.Duration(l.Took), l.Achieved(), asked, l.Repeats, l.Reordered)
}

func (l *loaded) answers() figure {
	if l.Acked == l.Sent {
		return figure{Label: "Answers", Text: "all acknowledged"}
	}
	var refusals []string
	for _, how := range slices.Sorted(maps.Keys(l.Refusals)) {
		refusals = append(refusals, fmt.Sprintf("%d × %s", l.Refusals[how], plain.Line(how)))
	}
	return figure{"Answers", fmt.Sprintf("%d acknowledged on the first try; %s", l.Acked, strings.Join(refusals, ", ")), Warn}
}

func (l *loaded) latency() figure {
	within := func(percent float64) string { return plain.Duration(l.Within(percent)) }
	f := figure{Label: "Latency", Text: fmt.Sprintf("median %s, 99%% within %s, 99.9%% within %s, slowest %s; ", within(50), within(99), within(99.9), within(100))}
	if l.OverBudget > 0 {
		f.Text, f.Tone = f.Text+fmt.Sprintf("%d over the %s budget", l.OverBudget, plain.Duration(l.Budget)), Warn
	} else {
		f.Text += fmt.Sprintf("at most %s of the %s budget", plain.Share(l.Within(100), l.Budget), plain.Duration(l.Budget))
	}
	return f
}

func (l *loaded) drain() figure {
	switch d := l.Drain; {
	case d == nil:
		return figure{Label: "Backlog", Text: "not measured"}
	case d.Stuck > 0:
		return figure{"Backlog", "never drained: " + plain.Count(d.Stuck, "judged subject") + " stayed behind", Warn}
	case d.Took == 0:
		return figure{Label: "Backlog", Text: "none at the last answer"}
	default:
		return figure{Label: "Backlog", Text: "drained within " + plain.Duration(d.Took) + " of the last answer"}
	}
}

func (l *loaded) sample() string {
	switch l.Judged {
	case 0:
		return "none of " + plain.Count(l.Subjects, "subject")
	case l.Subjects:
		return "every subject: " + plain.Count(l.Subjects, "subject")
	}
	return fmt.Sprintf("a sample of %d of the %d subjects, spread evenly", l.Judged, l.Subjects)
}

func (p *printer) loaded(l *loaded) {
	if l == nil {
		return
	}
	p.blank()
	for _, f := range l.Figures() {
		look := normal
		if f.Tone != "" {
			look = colours[f.Tone]
		}
		p.prose(2, p.label(f.Label), look, f.Text)
	}
}

func (s *summary) loaded(l *loaded) {
	if l != nil {
		s.printf("\n| Load | |\n|---|---|\n")
		for _, f := range l.Figures() {
			s.printf("| %s | %s |\n", f.Label, strings.TrimSpace(emoji[f.Tone]+" "+escapeMarkdown(f.Text)))
		}
	}
}
