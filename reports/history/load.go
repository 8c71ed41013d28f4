package history

import (
	"net/http"
	"strconv"
	"time"
)

// Load sums up sustained traffic. It counts and times every delivery; the
// other records of such a run tell only of the subjects that were judged.
type Load struct {
	Rate int           `json:"rate" jsonschema_description:"Deliveries a second that were asked for; 0 is as fast as possible."`
	For  time.Duration `json:"for" jsonschema_description:"Like every time here, in nanoseconds."`
	Took time.Duration `json:"took" jsonschema_description:"From the first departure to the last, or at rate 0 to the last answer."`
	// Width is the most requests that could be under way at once.
	Width int `json:"width"`

	Subjects int `json:"subjects"`
	Judged   int `json:"judged" jsonschema_description:"The subjects to which the rules were applied."`

	Sent int `json:"sent"`
	// Of those sent, Repeats had been sent before, and Reordered followed newer news.
	Repeats   int `json:"repeats"`
	Reordered int `json:"reordered"`
	Acked     int `json:"acked"`
	// Refusals counts the others by status, or under TimedOut and Unanswered.
	Refusals map[string]int `json:"refusals,omitempty"`

	Budget     time.Duration `json:"budget"`
	Latency    []Quantile    `json:"latency,omitempty" jsonschema_description:"From the time at which each delivery was due to its answer."`
	OverBudget int           `json:"over_budget"`
	// Longest is the longest from a request's departure to its answer.
	Longest time.Duration `json:"longest"`
	// Stall is the longest for which hookvet itself stood still, which may be a part of any time here.
	Stall time.Duration `json:"stall"`

	// Behind counts the deliveries that left more than Punctual after they were due; Unsent, those that never did.
	Behind int `json:"behind"`
	Unsent int `json:"unsent"`
	// HeldUp says what hookvet mostly waited for while it was behind.
	HeldUp Holdup `json:"held_up,omitempty"`

	// Intervals divides the answers by the time at which they came, Step apart.
	Step      time.Duration `json:"step"`
	Intervals []Interval    `json:"intervals,omitempty"`

	// Drain is nil if no probe could show it, or the run was cut off.
	Drain *Drain `json:"drain,omitempty"`
}

// The refusals that have no status.
const (
	TimedOut   = "timed out"
	Unanswered = "no answer"
)

// Punctual is how long after its time a delivery may leave and still be on schedule.
const Punctual = 100 * time.Millisecond

// A Holdup is a reason for falling behind the rate.
type Holdup string

// The holdups.
const (
	// BySetup: the next subject was not ready.
	BySetup Holdup = "setup"
	// ByReceiver: as many requests as may be were waiting for an answer.
	ByReceiver Holdup = "receiver"
	// ByProcessor: hookvet waited for nothing, and still did not keep up.
	ByProcessor Holdup = "processor"
)

// A Quantile is the time within which a share of the answers came.
type Quantile struct {
	Percent float64       `json:"percent"`
	Within  time.Duration `json:"within"`
}

// An Interval is one step of the traffic.
type Interval struct {
	Acked   int           `json:"acked"`
	Refused int           `json:"refused,omitempty"`
	Median  time.Duration `json:"median"`
	P99     time.Duration `json:"p99"`
	Slowest time.Duration `json:"slowest"`
}

// Drain is what became of the receiver's backlog.
type Drain struct {
	// Took runs from the last answer until the last judged subject caught up.
	Took time.Duration `json:"took"`
	// Stuck counts the judged subjects that never did.
	Stuck int `json:"stuck,omitempty"`
}

// Within returns the time within which the given percent of the answers came, or zero.
func (l *Load) Within(percent float64) time.Duration {
	for _, q := range l.Latency {
		if q.Percent >= percent {
			return q.Within
		}
	}
	return 0
}

// Achieved is the deliveries sent in a second.
func (l *Load) Achieved() float64 { return float64(l.Sent) / max(l.Took, time.Millisecond).Seconds() }

// Held reports whether 99 in 100 deliveries left on schedule.
func (l *Load) Held() bool { return 100*(l.Behind+l.Unsent) <= l.Sent }

// Errors counts the deliveries that got a 5xx, a 429 or no answer.
func (l *Load) Errors() int {
	n := 0
	for how, count := range l.Refusals {
		if status, err := strconv.Atoi(how); err != nil || status >= http.StatusInternalServerError || status == http.StatusTooManyRequests {
			n += count
		}
	}
	return n
}

// Why says in words what held hookvet up.
func (h Holdup) Why() string {
	switch h {
	case BySetup:
		return "the config's setup did not make subjects fast enough"
	case ByReceiver:
		return "as many requests as it keeps open were unanswered (the receiver is slow, or shares its processors)"
	default:
		return "it lacked processor time"
	}
}
