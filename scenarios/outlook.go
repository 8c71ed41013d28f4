package scenarios

import "slices"

// An Outlook says what a correct receiver may show. It is the one statement of
// what is expected: the runner waits for it, and the rules judge by it.
type Outlook struct {
	Truth Truth
	// Told is how many changes, from the first, the receiver must have taken
	// in. It may know of later ones, but cannot be held to them: a receiver is
	// free to put off news that overtook its predecessor.
	Told int
	// Named lists the states that the config names anywhere. An optional state
	// that is not among them constrains nothing.
	Named []State
}

// Path lists the states the subject has been in, in order. A receiver's
// readings may skip along it but never go back.
func (o Outlook) Path() []State {
	path := []State{o.Truth.Subject.Start()}
	for i := range o.Truth.Log {
		path = append(path, o.shown(i)...)
	}
	return path
}

// shown lists the states that change i lets a receiver show.
func (o Outlook) shown(i int) []State {
	tr := o.Truth.Log[i]
	before, after := o.Truth.Upto(i), o.Truth.Upto(i+1)
	m, _ := o.Truth.Subject.move(tr.Verb)
	switch {
	case tr.On == "":
		// Of the states that a receiver may choose from, it may show any before the true one and after it.
		return slices.Concat(m.passes(tr), o.resting(after)[1:], o.resting(after))
	case !before.firm():
		// A receiver may also fall back on the subject's own object.
		return slices.Concat(m.passes(tr), o.showing(after, tr.After), o.showing(before, before.Own()))
	case slices.Equal(o.resting(before), o.resting(after)):
		return nil
	}
	return slices.Concat(o.resting(after)[1:], o.resting(after))
}

// States lists the states in which a receiver that has caught up may rest, the true one first.
func (o Outlook) States() []State {
	states := o.resting(o.Truth.Upto(o.Told))
	if o.awaitsItsOwnCall(o.Truth.Upto(o.Told)) {
		states = append(states, Unborn, Incomplete)
	}
	for i := o.Told; i < len(o.Truth.Log); i++ {
		states = append(states, o.shown(i)...)
	}
	return states
}

// ChangeAt is the index in the log of the change that a position of the path belongs to, or -1 for the start.
func (o Outlook) ChangeAt(position int) int {
	i := -1
	for ; position > 0 && i+1 < len(o.Truth.Log); i++ {
		position -= len(o.shown(i + 1))
	}
	return i
}

// MayStay reports whether a receiver that has no value for a state may show an earlier one in its place, from a change on.
// It may ignore what befalls the subject. But another attempt's state, or one that it has chosen, is no reason to serve the customer again.
func (o Outlook) MayStay(earlier, omitted State, from int) bool {
	for i, tr := range o.Truth.Log {
		after := o.Truth.Upto(i + 1)
		m, _ := o.Truth.Subject.move(tr.Verb)
		befalls := slices.Contains(o.standing(after, after.Own()), omitted) || tr.On == "" && slices.Contains(m.passes(tr), omitted)
		if befalls && i >= from || tr.On != "" && tr.After.State == earlier {
			return true
		}
	}
	return !o.Truth.Subject.Firm(earlier) && !slices.Contains(billed, earlier)
}

// awaitsItsOwnCall reports whether the receiver has made the subscription that
// a checkout led to, and may be waiting for the events of that.
func (o Outlook) awaitsItsOwnCall(told Truth) bool {
	own := told.Own()
	return own.State == Active && own.Invoices == 0 && o.Truth.Object(own.Index).Invoices > 0
}

// Unconstrained reports whether a receiver that has caught up may show
// anything at all, because the config does not name a state that it may be in.
func (o Outlook) Unconstrained() bool { return slices.ContainsFunc(o.States(), o.free) }

// free reports whether a state is optional, and not named.
func (o Outlook) free(s State) bool {
	return slices.Contains(lifecycles[o.Truth.Subject].optional, s) && !slices.Contains(o.Named, s)
}

// resting lists the states that may stand for a truth, the true one first.
func (o Outlook) resting(t Truth) []State {
	states := o.showing(t, t.Own())
	for i, tr := range t.Log {
		other := t.Object(tr.After.Index)
		// A customer may be shown by any subscription that stands.
		stands := t.Subject == Subscription && slices.Contains(served, other.State)
		if tr.On != "" && (stands || !t.firm()) && t.lastChangeOf(other) == i {
			states = append(states, o.showing(t, other)...)
		}
	}
	return distinct(states)
}

// showing lists the states that may stand for one object, the true one first.
func (o Outlook) showing(t Truth, object Object) []State {
	states := o.standing(t, object)
	if t.lastChangeOf(object) >= 0 && (t.withdrawn() || t.erased() || o.free(object.State)) {
		// What becomes of a customer who took money back, or was deleted, is the receiver's policy.
		states = append(states, t.Subject.Start())
		states = append(states, slices.DeleteFunc(t.Subject.States(), func(s State) bool {
			// A customer who was only deleted owes nothing, and has nothing to resume.
			suspended := (s == Unpaid || s == Paused) && !t.withdrawn()
			return !o.free(object.State) && (slices.Contains(served, s) || o.free(s) || suspended)
		})...)
	}
	return distinct(states)
}

// standing lists those that follow from the object's latest change, whatever the receiver's policy.
func (o Outlook) standing(t Truth, object Object) []State {
	states, subject := []State{object.State}, t.Subject
	last := t.lastChangeOf(object)
	if last < 0 {
		return states
	}
	if m, _ := subject.move(t.Log[last].Verb); m.also != nil {
		states = append(states, m.also(t.Log[last])...)
	}
	if t.onlyCheckout(object) {
		states = append(states, Unborn)
	}
	if object.WasDisputed && subject == Payment && o.free(ChargedBack) {
		// A config that names no lost dispute says nothing of how disputes end.
		states = append(states, Disputed)
	}
	return states
}

func distinct(states []State) []State {
	var once []State
	for _, s := range states {
		if !slices.Contains(once, s) {
			once = append(once, s)
		}
	}
	return once
}

// lastChangeOf is the index in the log of an object's latest change, or -1.
func (t Truth) lastChangeOf(object Object) int {
	for i, tr := range slices.Backward(t.Log) {
		if tr.After.Index == object.Index {
			return i
		}
	}
	return -1
}

// Fractions reports whether a part of an effect can be left, as after a partial refund.
func (o Outlook) Fractions() bool {
	return o.Truth.Underpaid() || slices.ContainsFunc(o.Truth.Log, func(tr Transition) bool {
		inPart := tr.reverses != "" && tr.Amount.Minor < tr.After.Captured
		return tr.On == "" && (inPart || tr.After.Amount != o.Truth.Amount)
	})
}

// PaidAmounts lists what a receiver may have recorded as paid, in minor units:
// before or after refunds. It is empty while there is nothing to hold it to.
func (o Outlook) PaidAmounts() []int64 {
	return o.amounts(func(t Truth, own Object) []int64 {
		amounts := []int64{own.Captured, own.Captured - own.Refunded()}
		if own.Disputed > 0 {
			amounts = append(amounts, own.Captured-own.Disputed, own.Captured-own.Refunded()-own.Disputed)
		}
		if own.Disputed > 0 || own.WasDisputed && o.free(ChargedBack) || t.Underpaid() {
			amounts = append(amounts, 0)
		}
		return amounts
	})
}

// RefundedAmounts lists what a receiver may have recorded as refunded.
func (o Outlook) RefundedAmounts() []int64 {
	return o.amounts(func(t Truth, own Object) []int64 {
		amounts := []int64{own.Refunded()}
		if t.Underpaid() {
			amounts = append(amounts, 0)
		}
		if own.State == ChargedBack {
			// A lost dispute may be booked as a refund.
			amounts = append(amounts, own.Refunded()+own.Disputed, min(own.Captured, own.Refunded()+own.Disputed))
		}
		return amounts
	})
}

func (o Outlook) amounts(of func(Truth, Object) []int64) []int64 {
	paidTwice := slices.ContainsFunc(o.Truth.Log, func(tr Transition) bool { return tr.On != "" && tr.After.Captured > 0 })
	if paidTwice || o.Truth.Upto(o.Told).Own().Captured == 0 {
		return nil
	}
	var amounts []int64
	for n := o.Told; n <= len(o.Truth.Log); n++ {
		t := o.Truth.Upto(n)
		amounts = append(amounts, of(t, t.Own())...)
	}
	return amounts
}
