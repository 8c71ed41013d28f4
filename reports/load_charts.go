package reports

import (
	"fmt"
	"math"
	"time"

	"github.com/hookvet/hookvet/reports/internal/plain"
)

// A chart is a bar for each interval of a load. Positions and heights are percentages.
type chart struct {
	Title   string
	Columns []column
	// Levels are marks on the vertical axis, and Limit the one that matters; Times are on the horizontal axis.
	Levels, Times []tick
	Limit         *tick
	Legend        []layer
}

// A column is bars that stand one before another, the tallest first.
type column struct {
	Title  string
	Layers []layer
}

type layer struct {
	Class, Name string
	Height      float64
}

// Charts plots the load over time.
func (l *loaded) Charts() []chart {
	if len(l.Intervals) == 0 || l.Step <= 0 || l.Budget <= 0 {
		return nil
	}
	return []chart{l.chartLatency(), l.chartRate()}
}

func (l *loaded) chartLatency() chart {
	// The axis is logarithmic, and leaves room above the budget.
	top := 2 * max(l.Budget, l.Within(100), time.Millisecond)
	level := func(d time.Duration) float64 {
		return math.Round(1000*math.Log(float64(max(d, plotStart))/float64(plotStart))/math.Log(float64(top)/float64(plotStart))) / 10
	}
	c := chart{
		Title: "Time to answer, on a logarithmic scale", Times: l.times(), Limit: &tick{level(l.Budget), "budget " + plain.Duration(l.Budget)},
		Legend: []layer{{Class: "timed", Name: "median"}, {Class: "tail", Name: "99%"}, {Class: "others", Name: "slowest"}},
	}
	for d := time.Millisecond; d > 0 && d < top; d *= 10 {
		c.Levels = append(c.Levels, tick{level(d), plain.Duration(d)})
	}
	for i, in := range l.Intervals {
		slowest := "others"
		if in.Slowest > l.Budget {
			slowest = "bad"
		}
		c.Columns = append(c.Columns, column{
			Title:  fmt.Sprintf("%s: median %s, 99%% within %s, slowest %s", l.startOf(i), plain.Duration(in.Median), plain.Duration(in.P99), plain.Duration(in.Slowest)),
			Layers: []layer{{Class: slowest, Height: level(in.Slowest)}, {Class: "tail", Height: level(in.P99)}, {Class: "timed", Height: level(in.Median)}},
		})
	}
	return c
}

func (l *loaded) chartRate() chart {
	perSecond := func(n int) float64 { return float64(n) / l.Step.Seconds() }
	top := max(float64(l.Rate), 1)
	for _, in := range l.Intervals {
		top = max(top, perSecond(in.Acked+in.Refused))
	}
	level := func(rate float64) float64 { return math.Round(850*rate/top) / 10 }
	c := chart{Title: "Answers a second", Times: l.times(), Legend: []layer{{Class: "timed", Name: "acknowledged"}, {Class: "bad", Name: "refused"}}}
	if l.Rate > 0 {
		c.Limit = &tick{level(float64(l.Rate)), fmt.Sprintf("%d asked for", l.Rate)}
	}
	for stride, rate := roundStride(top), 0.0; rate <= top; rate += stride {
		c.Levels = append(c.Levels, tick{level(rate), fmt.Sprintf("%.6g", rate)})
	}
	for i, in := range l.Intervals {
		c.Columns = append(c.Columns, column{
			Title:  fmt.Sprintf("%s: %.0f acknowledged and %.0f refused a second", l.startOf(i), perSecond(in.Acked), perSecond(in.Refused)),
			Layers: []layer{{Class: "bad", Height: level(perSecond(in.Acked + in.Refused))}, {Class: "timed", Height: level(perSecond(in.Acked))}},
		})
	}
	return c
}

func (l *loaded) startOf(interval int) string {
	return "at " + plain.Duration(l.Step*time.Duration(interval))
}

func (l *loaded) times() []tick {
	var ticks []tick
	whole := l.Step.Seconds() * float64(len(l.Intervals))
	for stride, at := roundStride(whole), 0.0; at < whole; at += stride {
		ticks = append(ticks, tick{math.Round(1000*at/whole) / 10, fmt.Sprintf("%.6gs", at)})
	}
	return ticks
}

// roundStride is a round number that goes into a range two to five times.
func roundStride(whole float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(whole / 2))))
	for _, times := range []float64{5, 2} {
		if times*power <= whole/2 {
			return times * power
		}
	}
	return power
}
