// Package scenarios is hookvet's language: what can happen to a subject at a
// provider, how the news of it may travel, and which outcomes such a story
// allows. It names no provider and touches no network.
package scenarios

import (
	"iter"
	"time"
)

// A Scenario tells what happens at the provider and how the news travels.
type Scenario struct {
	Name    string
	About   string
	Subject Subject
	Tags    []string
	// Repeat is the number of fresh subjects that play the story in step.
	// Zero leaves it to the runner: one, or several for a race or a crash.
	Repeat int
	// Amount (minor units) and Currency replace the subject's own, before setup.
	Amount   int64
	Currency string
	Steps    []Step
	// File is where the scenario was read from; empty for the catalog.
	File string
}

// A Step is a Change, Deliver, Drop, Wait, Settle, Reconcile, Do, Together,
// Crash, Outage, Slow, Hold or Expect.
type Step interface{ step() }

// A Change updates the provider's truth and queues its events.
type Change struct {
	Verb Verb
	// As names a change whose verb occurs twice.
	As string
	// On names another object of the same order or customer.
	On       string
	SameTime bool
	Amount   Amount
	Currency string
	// Type is the type of an inbound message; empty means text.
	Type string
}

// Label is the name by which other steps refer to the change.
func (c Change) Label() string {
	if c.As != "" {
		return c.As
	}
	return string(c.Verb)
}

// An Amount is a sum in minor units, or a percentage. Zero means the default.
type Amount struct {
	Minor   int64
	Percent int64
}

// Deliver sends the events of the named changes, in the order given.
type Deliver struct {
	// Events holds labels of changes. With Forge, or with a Variant that is
	// not Real, a label may instead be the verb of a change that has not
	// happened, and for unknown_type and malformed it may be left out.
	Events []string
	// Copies is how often each event is sent; zero means once.
	Copies   int
	Together bool
	Stagger  bool
	Order    Order
	Only     string
	NewID    bool
	Batch    bool
	LoseAck  bool
	Forge    Forgery
	Variant  Variant
}

// Real reports whether the step carries true news, and so takes events off the queue.
func (d Deliver) Real() bool { return d.Forge == "" && d.Variant.Real() }

// Order rearranges the events of one change.
type Order string

// The orders.
const (
	Reverse Order = "reverse"
	Shuffle Order = "shuffle"
)

// A Forgery is a way for a delivery not to come from the provider.
type Forgery string

// The forgeries.
const (
	Unsigned  Forgery = "unsigned"
	WrongKey  Forgery = "wrong_key"
	EmptyKey  Forgery = "empty_key"
	Tampered  Forgery = "tampered"
	Truncated Forgery = "truncated"
	Stale     Forgery = "stale"
)

// A Variant is a way for a genuine delivery to be unusual.
type Variant string

// The variants.
const (
	Foreign     Variant = "foreign"
	TestMode    Variant = "test_mode"
	UnknownType Variant = "unknown_type"
	Malformed   Variant = "malformed"
	Sparse      Variant = "sparse"
	Large       Variant = "large"
	Rotated     Variant = "rotated"
)

// Real reports whether a delivery of this variant still tells the subject's own news.
func (v Variant) Real() bool { return v == "" || v == Sparse || v == Large || v == Rotated }

// Drop takes the events of the named changes off the queue for good.
type Drop struct {
	Events []string
	Only   string
}

// Wait lets provider time pass, or wall time if Real is set.
type Wait struct {
	For  time.Duration
	Real bool
}

// Settle waits until the receiver has caught up with what it was told.
type Settle struct{}

// Reconcile runs the receiver's sweep.
type Reconcile struct{}

// Do runs one of the config's named actions.
type Do struct{ Action string }

// Actions with a meaning of their own. RefundAction must refund through the
// provider's API, and so counts as a change labelled "refund".
const (
	BrowserReturnAction = "browser_return"
	RefundAction        = "refund"
	AgeAction           = "age"
)

// Together races its steps, each a Deliver, a Do or a Reconcile.
type Together struct{ Steps []Step }

// Crash kills without grace and restarts. With At set it strikes the Deliver
// step just before it or, when there is none, the next delivery.
type Crash struct {
	At CrashMoment
	// Of names one process or service; empty means every process of the app.
	Of string
}

// A CrashMoment says when, during a delivery, a crash strikes.
type CrashMoment string

// The moments.
const (
	AtAck      CrashMoment = "ack"
	AtHandling CrashMoment = "handling"
)

// A Dependency is something the receiver needs and that can be cut or slowed.
type Dependency string

// The dependencies. Database is the postgres service, or else whatever the
// config's own outage actions cut.
const (
	Database Dependency = "database"
	Postgres Dependency = "postgres"
	RabbitMQ Dependency = "rabbitmq"
	SMTP     Dependency = "smtp"
	Sink     Dependency = "sink"
	API      Dependency = "api"
)

// Downstream reports whether an acknowledgement should not wait for d. A
// receiver's own store and broker are no downstream.
func (d Dependency) Downstream() bool { return d == SMTP || d == Sink || d == API }

// Outage cuts a dependency around its steps.
type Outage struct {
	Of    Dependency
	Steps []Step
}

// Slow slows a dependency around its steps.
type Slow struct {
	Of    Dependency
	Steps []Step
}

// Hold holds back the API's next reply about the subject around its steps.
// With DuringSetup it is the story's first step, and holds a call made by setup.
type Hold struct {
	DuringSetup bool
	Steps       []Step
}

// Expect states effect counts or a state outright, for a team's own rules.
type Expect struct {
	Effects map[string]int
	State   State
}

func (Change) step()    {}
func (Deliver) step()   {}
func (Drop) step()      {}
func (Wait) step()      {}
func (Settle) step()    {}
func (Reconcile) step() {}
func (Do) step()        {}
func (Together) step()  {}
func (Crash) step()     {}
func (Outage) step()    {}
func (Slow) step()      {}
func (Hold) step()      {}
func (Expect) step()    {}

// Inner returns the steps that a step encloses, if any.
func Inner(s Step) []Step {
	switch s := s.(type) {
	case Together:
		return s.Steps
	case Outage:
		return s.Steps
	case Slow:
		return s.Steps
	case Hold:
		return s.Steps
	}
	return nil
}

// Walk yields every step in story order, each before the steps it encloses.
func Walk(steps []Step) iter.Seq[Step] {
	return func(yield func(Step) bool) { walk(steps, yield) }
}

func walk(steps []Step, yield func(Step) bool) bool {
	for _, s := range steps {
		if !yield(s) || !walk(Inner(s), yield) {
			return false
		}
	}
	return true
}

// Has reports whether any step, at any depth, is an S that satisfies every test.
func Has[S Step](steps []Step, tests ...func(S) bool) bool {
next:
	for step := range Walk(steps) {
		s, ok := step.(S)
		if !ok {
			continue
		}
		for _, test := range tests {
			if !test(s) {
				continue next
			}
		}
		return true
	}
	return false
}
