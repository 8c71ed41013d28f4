package plan

import (
	"slices"
	"time"

	"github.com/hookvet/hookvet/internal/harness/faults"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/scenarios"
)

// freshSubjects is how many must all lose the same for a loss to be no accident.
// A job queue that puts off one job in five does that once in 15,000 times.
const freshSubjects = 6

// SweepAge is how much older orders are made for a sweep that passes over recent ones.
const SweepAge = time.Hour

// Repeats returns the programs that tell why a play still lacks something at an
// await: its story again on fresh subjects, without its faults, and for a control in other ways.
func (p *Plan) Repeats(of *Program, at Await) (repeats []*Program) {
	story := of.Scenario
	if story.Repeat = 0; !at.Last {
		story.Steps = append(slices.Clip(story.Steps[:at.Step]), at.Demand)
	}
	add := func(variation history.Variation, subjects int, steps []scenarios.Step) {
		s := story
		s.Steps = steps
		program := p.NewProgram(s, history.Repeat)
		program.Variation, program.Subjects, program.Turn = variation, subjects, of.Turn
		if variation == history.Aged {
			program.HeadStart += SweepAge
		}
		p.compile(program, !at.Last)
		repeats = append(repeats, program)
	}
	drops := scenarios.Has[scenarios.Drop](story.Steps)
	faulty := drops || len(faults.In(story.Steps)) > 0 || scenarios.Has[scenarios.Reconcile](story.Steps)
	if !faulty && !hasRace(story.Steps) {
		add("", freshSubjects, story.Steps)
	}
	switch {
	case scenarios.Has[scenarios.Send](story.Steps) && at.Demand.IsZero():
		add(history.Faultless, freshSubjects, withoutOwn(withoutFaults(story.Steps)))
	case story.SameCustomer:
		add(history.Faultless, freshSubjects, inTurn(withoutFaults(story.Steps)))
	case faulty || scenarios.Has(story.Steps, scenarios.Deliver.Forged):
		add(history.Faultless, freshSubjects, withoutFaults(story.Steps))
	}
	if _, ages := p.Config.Actions.Get(scenarios.AgeAction); drops && p.Contract.Lookup && !ages {
		repeats = append(repeats, p.sweepControl(of))
		if p.backdates {
			add(history.Aged, 1, story.Steps)
		}
	}
	if of.Role == history.Control {
		for _, variation := range p.variations(story) {
			add(variation, 1, vary(story.Steps, variation))
		}
	}
	return repeats
}

// sweepControl drops the most usual change, to see whether the sweep takes up an order that is seconds old at all.
func (p *Plan) sweepControl(of *Program) *Program {
	s := p.Controls[0]
	last := len(s.Steps) - 1
	s.Name, s.Steps = of.Scenario.Name, append(slices.Clip(s.Steps[:last]), scenarios.Drop{Events: s.Steps[last].(scenarios.Deliver).Events})
	return p.Compile(s, history.Trial)
}

func (p *Plan) variations(control scenarios.Scenario) []history.Variation {
	variations := []history.Variation{history.Plain, history.Reversed}
	if _, returns := p.Config.Actions.Get(scenarios.BrowserReturnAction); returns && checkoutLeftAt(control.Steps) >= 0 {
		variations = append(variations, history.WithReturn)
	}
	return variations
}

// vary rewrites a control. Plain text is a matter of its subject, and not of its steps.
func vary(steps []scenarios.Step, variation history.Variation) []scenarios.Step {
	if variation == history.WithReturn {
		// A return page that looks the order up would mend any state, but a customer comes to it only from the checkout.
		// In a control, each change is followed by its delivery.
		return returnAfter(steps, checkoutLeftAt(steps)+1)
	}
	varied := slices.Clone(steps)
	for i, step := range varied {
		if d, delivers := step.(scenarios.Deliver); delivers && variation == history.Reversed {
			d.Order = scenarios.Reverse
			varied[i] = d
		}
	}
	return varied
}

var browserReturn = scenarios.Do{Action: scenarios.BrowserReturnAction}

// returnAfter has the browser come back after the step with some index.
func returnAfter(steps []scenarios.Step, index int) []scenarios.Step {
	return slices.Insert(slices.Clone(steps), index+1, scenarios.Step(browserReturn))
}

// checkoutLeftAt returns the index of the first change that sends the customer back to the shop, or -1.
func checkoutLeftAt(steps []scenarios.Step) int {
	return slices.IndexFunc(steps, func(step scenarios.Step) bool {
		change, ok := step.(scenarios.Change)
		return ok && change.LeavesCheckout()
	})
}

// WithReturn has the customer's browser come back as soon as the checkout is left, for a receiver
// that hears of a sale in no other way. A story that is only about the sale, or that says when the
// browser comes back, stays as it is.
func WithReturn(s scenarios.Scenario) scenarios.Scenario {
	i := checkoutLeftAt(s.Steps)
	if i >= 0 && scenarios.Has[scenarios.Change](s.Steps[i+1:]) && !scenarios.Has(s.Steps, func(d scenarios.Do) bool { return d == browserReturn }) {
		s.Steps = returnAfter(s.Steps, i)
	}
	return s
}

// withoutFaults keeps a story's changes and their order of delivery, and delivers what it drops.
func withoutFaults(steps []scenarios.Step) (kept []scenarios.Step) {
	for _, step := range steps {
		switch step := step.(type) {
		case scenarios.Drop:
			kept = append(kept, scenarios.Deliver{Events: step.Events, Only: step.Only})
		case scenarios.Together:
			kept = append(kept, withoutFaults(step.Steps)...)
		case scenarios.Reconcile:
		case scenarios.Deliver:
			if !step.Forged() {
				kept = append(kept, step)
			}
		default:
			if faults.Of(step) == nil {
				kept = append(kept, step)
			}
			kept = append(kept, withoutFaults(scenarios.Inner(step))...)
		}
	}
	return kept
}

// withoutOwn leaves out the send steps, and the expect steps, which may rest on them.
func withoutOwn(steps []scenarios.Step) []scenarios.Step {
	return slices.DeleteFunc(steps, func(step scenarios.Step) bool {
		_, sends := step.(scenarios.Send)
		_, expects := step.(scenarios.Expect)
		return sends || expects
	})
}

// Trial returns a control with some types of event kept back, to see whether the receiver does without them.
func (p *Plan) Trial(control scenarios.Scenario, withheld []string) *Program {
	program := p.NewProgram(control, history.Trial)
	program.Withheld = withheld
	p.compile(program, true)
	program.Ops = append(program.Ops, Watch{})
	return program
}

// Canary returns a clean story that is known to work, in two parts: the
// operations that can be done ahead of need, and those from its last change on.
func (p *Plan) Canary(model *Program) (ahead *Program, rest []Op) {
	ahead = p.NewProgram(model.Scenario, history.Canary)
	ahead.Subjects = 1
	p.compile(ahead, true)
	// A canary shows that earlier work is done. It has no need to watch for harm of its own.
	ops := slices.DeleteFunc(ahead.Ops, func(op Op) bool {
		_, watches := op.(Watch)
		return watches
	})
	last := 0
	for i, op := range ops {
		if _, changes := op.(Change); changes {
			last = i
		}
	}
	ahead.Ops = ops[:last]
	return ahead, ops[last:]
}
