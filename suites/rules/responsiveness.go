package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/hookvet/hookvet/internal/harness/discrepancy"
	"github.com/hookvet/hookvet/reports"
	"github.com/hookvet/hookvet/reports/history"
)

func checkLatency(e *evidence) outcome {
	verdict, budget := moot("only first requests after a start were timed, and those are exempt"), e.contract.Ack
	for _, r := range e.Attempts {
		a := r.Attempt
		if !e.subject.Play.Alone || a.Cold || !a.Awaited() {
			continue
		}
		share := float64(a.Took) / float64(budget)
		f := passed("the slowest answer took %s, %.1f%% of the %s budget", a.Took.Round(10*time.Microsecond), 100*share, budget)
		if a.Took > budget {
			f = found(reports.Fail, r, e.causeOfSlowAck(r), "%s was not answered within the %s budget (waited %s)", discrepancy.Delivered(a), budget, a.Took.Round(time.Millisecond))
			f.title = e.titleOfSlowAck(r)
		}
		f.weight = share
		verdict = worst(verdict, f, e.gaveUpWaiting(r))
	}
	return verdict
}

// gaveUpWaiting fails a handler that waits for a slow downstream, but on a
// timeout of its own: each refusal is inside the budget, and no acknowledgement is.
func (e *evidence) gaveUpWaiting(refusal *history.Record) outcome {
	a := refusal.Attempt
	waitedInSlowdown := func(r *history.Record) bool {
		f := r.Fault
		return f != nil && f.Kind == history.Slow && f.Met && a.Took > f.Watch && !a.Sent.Before(f.Began) && refusal.Seq < r.Seq
	}
	if a.Acked || isThrottled(a) || e.excuse(a) != "" || !slices.ContainsFunc(e.subject.Play.Records, waitedInSlowdown) {
		return outcome{}
	}
	// Earlier tries may have met a cold replica, or have come before the slowdown.
	deadline := a.Sent.Add(e.contract.Ack)
	if slices.ContainsFunc(e.Attempts, func(r *history.Record) bool {
		try := r.Attempt
		return try.Delivery == a.Delivery && try.Acked && !try.Sent.Add(try.Took).After(deadline)
	}) {
		return outcome{}
	}
	return found(reports.Fail, refusal, e.causeOfSlowAck(refusal), "%s was not acknowledged within the %s budget while a downstream was slow: after %s %s",
		discrepancy.Delivered(a), e.contract.Ack, a.Took.Round(time.Millisecond), discrepancy.Answered(a)).titled(e.titleOfSlowAck(refusal))
}

func (e *evidence) titleOfSlowAck(r *history.Record) string {
	title := fmt.Sprintf("%s is not acknowledged within %s", e.nameOfRequest(r), e.contract.Ack)
	for _, fault := range e.subject.Play.Records {
		if f := fault.Fault; f != nil && f.Kind == history.Slow && f.Met {
			return title + " while " + f.Of + " is slow"
		}
	}
	return title
}

var slowUnderLoad = cause{
	text: "answers queue up under load",
	fix:  "Keep the handler to one insert, give it connections that the workers cannot use up, and add replicas. The load's plots show when the queue began.",
}

var errorsUnderLoad = cause{
	text: "deliveries of the load are answered with an error",
	fix:  "Find the reason in the receiver's log. If the same load at a low --rate gets no errors, the receiver is past its capacity.",
}

// checkLoad holds the answers of a load to the budget. It finds nothing in any other play.
func checkLoad(play *history.Play) outcome {
	var verdict outcome
	for _, r := range play.Records {
		if r.Load != nil {
			verdict = weighLoad(r)
		}
	}
	return verdict
}

func weighLoad(r *history.Record) outcome {
	l := r.Load
	late := fmt.Sprintf("%d of %d deliveries were not answered within the %s budget (the slowest took %s)",
		l.OverBudget, l.Sent, l.Budget, l.Within(100).Round(time.Millisecond))
	// Only a wait that lay wholly with the receiver proves anything against it.
	switch proven := l.Longest-l.Stall > l.Budget; {
	case proven && l.Rate > 0:
		return found(reports.Fail, r, slowUnderLoad, "at %d a second, %s", l.Rate, late)
	case proven:
		return found(reports.Warn, r, slowUnderLoad, "with %d requests always under way, %s", l.Width, late)
	case len(l.Latency) == 0:
		return unanswered("no delivery of the load was answered").at(r)
	case 20*l.Unsent > l.Sent || l.OverBudget > 0 && !l.Held():
		return undecided("", "hookvet could not hold the rate",
			fmt.Sprintf("hookvet sent %.0f a second of the %d asked for, %d of them late, because %s; lower --rate", l.Achieved(), l.Rate, l.Behind, l.HeldUp.Why())).at(r)
	case l.OverBudget > 0:
		return undecided("", "hookvet stood still", fmt.Sprintf("%s, but hookvet itself stood still for up to %s", late, l.Stall.Round(time.Millisecond))).at(r)
	case 20*l.Errors() > l.Sent:
		// A quick error is no quick acknowledgement, but a sound receiver may count on the retry.
		return found(reports.Warn, r, errorsUnderLoad, "%d of %d deliveries got a 5xx, a 429 or no answer", l.Errors(), l.Sent)
	}
	return passed("the slowest of %d answers took %s, %.1f%% of the %s budget",
		l.Sent, l.Within(100).Round(10*time.Microsecond), 100*float64(l.Within(100))/float64(l.Budget), l.Budget)
}
