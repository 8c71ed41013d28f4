package scenarios

import (
	"slices"
	"testing"
)

// truthOf applies a list of changes to an order of 1000 cents.
func truthOf(t *testing.T, subject Subject, changes string) Truth {
	t.Helper()
	truth := Truth{Subject: subject, Amount: 1000, Currency: "usd"}
	for _, step := range parseOne(t, "subject: "+string(subject)+"\nsteps: ["+changes+"]").Steps {
		truth = must(truth.Apply(step.(Change)))(t)
	}
	return truth
}

// outlookOf is the outlook when all but the last few changes have been told.
func outlookOf(t *testing.T, subject Subject, changes string, untold int) Outlook {
	t.Helper()
	truth := truthOf(t, subject, changes)
	return Outlook{Truth: truth, Told: len(truth.Log) - untold}
}

const (
	partRefund  = "{refund: {amount: 30%}}"
	otherActive = "{subscribe: {on: other}}, {activate: {on: other}}"
)

func TestTruthKeepsTheBooks(t *testing.T) {
	for changes, want := range map[string]struct {
		state              State
		captured, refunded int64
		underpaid          bool
	}{
		"decline, pay":                        {state: Paid, captured: 1000},
		"authorize":                           {state: Authorized},
		"authorize, {capture: {amount: 80%}}": {state: Paid, captured: 800, underpaid: true},
		"{pay: {amount: 1200}}":               {state: Paid, captured: 1200},
		"{pay: {currency: huf}}":              {state: Paid, captured: 1000, underpaid: true},
		"pay, " + partRefund + ", {refund: {amount: 20%}}": {state: PartiallyRefunded, captured: 1000, refunded: 500},
		"pay, " + partRefund + ", refund":                  {state: Refunded, captured: 1000, refunded: 1000},
		"pay, " + partRefund + ", refund, fail_refund":     {state: PartiallyRefunded, captured: 1000, refunded: 300},
		"pay, refund, fail_refund":                         {state: Paid, captured: 1000},
		"pay, {cancel: {on: other}}":                       {state: Paid, captured: 1000},
	} {
		truth := truthOf(t, Payment, changes)
		own := truth.Own()
		if own.State != want.state || own.Captured != want.captured || own.Refunded() != want.refunded || truth.Underpaid() != want.underpaid {
			t.Errorf("%s: got %+v, underpaid %t; want %+v", changes, own, truth.Underpaid(), want)
		}
	}
}

func TestApplyLeavesTheOldTruthAlone(t *testing.T) {
	before := truthOf(t, Payment, "pay, refund")
	failed := must(before.Apply(Change{Verb: FailRefund}))(t)
	earlier := must(before.Upto(1).Apply(Change{Verb: Dispute}))(t)
	if before.Own().Refunded() != 1000 || failed.Own().Refunded() != 0 || earlier.Own().State != Disputed {
		t.Errorf("before %+v, failed %+v, earlier %+v", before.Own(), failed.Own(), earlier.Own())
	}
}

func TestEarnedEffects(t *testing.T) {
	for _, c := range []struct {
		why     string
		subject Subject
		changes string
		untold  int
		when    State
		want    Range
	}{
		{"a story that ends in the state requires it", Payment, "pay", 0, Paid, Range{1, 1}},
		{"untold news allows it, for a receiver that asks", Payment, "pay", 1, Paid, Range{0, 1}},
		{"a delayed method earns nothing yet", Payment, "initiate", 0, Paid, Range{0, 0}},
		{"a hold earns nothing", Payment, "authorize, cancel", 0, Paid, Range{0, 0}},
		{"a partial refund still counts as paid", Payment, "pay, " + partRefund, 0, Paid, Range{1, 1}},
		{"a full refund leaves it open", Payment, "pay, refund", 0, Paid, Range{0, 1}},
		{"so does a dispute", Payment, "pay, dispute", 0, Paid, Range{0, 1}},
		{"so does a refund that the receiver may know of", Payment, "pay, refund", 1, Paid, Range{0, 1}},
		{"so does too small a payment", Payment, "{pay: {amount: 50%}}", 0, Paid, Range{0, 1}},
		{"a state that was passed through may be skipped", Payment, "decline, pay", 0, Failed, Range{0, 1}},
		{"each decline allows one", Payment, "decline, decline", 0, Failed, Range{1, 2}},
		{"another attempt takes nothing away", Payment, "pay, {cancel: {on: other}}", 0, Paid, Range{1, 1}},
		{"a renewal is no new activation", Subscription, "subscribe, activate, renew, change_plan", 0, Active, Range{1, 1}},
		{"a recovery is", Subscription, "subscribe, activate, miss_payment, renew", 0, Active, Range{1, 2}},
		{"each paid invoice requires one", Subscription, "subscribe, activate, renew, miss_payment, cancel", 0, InvoicePaid, Range{2, 2}},
		{"another subscription's invoice only allows one", Subscription, "subscribe, activate, " + otherActive, 0, InvoicePaid, Range{1, 2}},
		{"each message that was told requires one", Inbound, "message, message, message", 1, Received, Range{2, 3}},
		{"a read message was delivered", Outbound, "sent, read", 0, Delivered, Range{0, 1}},
		{"but only once", Outbound, "sent, delivered, read", 0, Delivered, Range{0, 1}},
	} {
		if got := outlookOf(t, c.subject, c.changes, c.untold).Earned(c.when, func(Transition) bool { return true }); got != c.want {
			t.Errorf("%s: %s earns %+v on %s, want %+v", c.why, c.changes, got, c.when, c.want)
		}
	}
}

func TestEarnedCountsOnlyThePickedChanges(t *testing.T) {
	outlook := outlookOf(t, Inbound, "message, {message: {type: image}}", 0)
	if got := outlook.Earned(Received, func(tr Transition) bool { return tr.Type == "image" }); got != (Range{1, 1}) {
		t.Errorf("got %+v", got)
	}
}

func TestStatesAlongTheWayAndAtRest(t *testing.T) {
	for _, c := range []struct {
		subject    Subject
		changes    string
		untold     int
		path, rest []State
	}{
		{Payment, "authorize, capture", 0, []State{Pending, Authorized, Paid}, []State{Paid}},
		{Payment, "authorize, capture", 1, []State{Pending, Authorized, Paid}, []State{Authorized, Paid}},
		{Payment, "pay, refund, fail_refund", 0, []State{Pending, Authorized, Paid, Refunded, Paid}, []State{Paid}},
		{Payment, "pay, {cancel: {on: other}}", 0, []State{Pending, Authorized, Paid}, []State{Paid}},
		{Payment, "{decline: {on: other}}", 0, []State{Pending, Failed, Pending}, []State{Pending, Failed}},
		{Subscription, "subscribe, activate, " + otherActive + ", {cancel: {on: other}}", 0, []State{Unborn, Incomplete, Active}, []State{Active}},
		{Subscription, "subscribe, expire, resubscribe", 0, []State{Unborn, Incomplete, Expired, Incomplete, Active}, []State{Active}},
		{Outbound, "sent, read", 0, []State{Accepted, Sent, Delivered, Read}, []State{Read}},
	} {
		outlook := outlookOf(t, c.subject, c.changes, c.untold)
		if path, rest := outlook.Path(), outlook.States(); !slices.Equal(path, c.path) || !slices.Equal(rest, c.rest) {
			t.Errorf("%s: path %q and rest %q, want %q and %q", c.changes, path, rest, c.path, c.rest)
		}
	}
}

func TestAmountsThatMayBeRecorded(t *testing.T) {
	distinct := func(amounts []int64) []int64 { return slices.Compact(slices.Sorted(slices.Values(amounts))) }
	for _, c := range []struct {
		changes        string
		untold         int
		paid, refunded []int64
		fractions      bool
	}{
		{"authorize", 0, nil, nil, false},
		{"pay", 0, []int64{1000}, []int64{0}, false},
		{"pay, " + partRefund, 0, []int64{700, 1000}, []int64{300}, true},
		{"pay, " + partRefund, 1, []int64{700, 1000}, []int64{0, 300}, true},
		{"pay, refund", 0, []int64{0, 1000}, []int64{1000}, false},
		{"{pay: {amount: 50%}}", 0, []int64{0, 500}, []int64{0}, true},
		{"{pay: {amount: 50%}}, dispute, lose_dispute", 0, []int64{0, 500}, []int64{0, 500}, true},
	} {
		o := outlookOf(t, Payment, c.changes, c.untold)
		if !slices.Equal(distinct(o.PaidAmounts()), c.paid) || !slices.Equal(distinct(o.RefundedAmounts()), c.refunded) || o.Fractions() != c.fractions {
			t.Errorf("%+v: got paid %v, refunded %v, fractions %t", c, o.PaidAmounts(), o.RefundedAmounts(), o.Fractions())
		}
	}
}

const paidUp = "subscribe, activate"

func TestInvoiceTypesDecideWhatIsEarned(t *testing.T) {
	paid := []string{"first", "renewal", "proration"}
	for _, c := range []struct {
		changes string
		types   []string
		want    Range
	}{
		{"start_trial", nil, Range{0, 1}},
		{"start_trial", paid, Range{0, 0}},
		{"start_trial", []string{"trial"}, Range{1, 1}},
		{"start_trial, activate", nil, Range{1, 2}},
		{"start_trial, miss_payment, renew", paid, Range{1, 1}},
		{"start_trial, activate", []string{"first"}, Range{0, 1}},
		{paidUp + ", renew", []string{"first"}, Range{1, 1}},
		{paidUp + ", change_plan", nil, Range{1, 1}},
		{paidUp + ", {change_plan: {prorate: true}}", nil, Range{1, 2}},
		{paidUp + ", {change_plan: {quantity: 3, prorate: true}}", paid, Range{2, 2}},
		{paidUp + ", {change_plan: {prorate: true}}", []string{"renewal"}, Range{0, 0}},
		{paidUp + ", {change_plan: {price: other}}, {change_plan: {price: own, prorate: true}}", paid, Range{1, 2}},
		{"start_trial, {change_plan: {prorate: true}}", paid, Range{0, 0}},
		{paidUp + ", renew, " + partRefund + ", refund", nil, Range{1, 2}},
		{paidUp + ", pause, resume", nil, Range{1, 2}},
		{paidUp + ", delete_customer", nil, Range{0, 1}},
	} {
		if got := outlookOf(t, Subscription, c.changes, 0).EarnedByInvoices(c.types); got != c.want {
			t.Errorf("%s with types %v earns %+v, want %+v", c.changes, c.types, got, c.want)
		}
	}
}

func TestAnOptionalStateConstrainsOnlyOnceNamed(t *testing.T) {
	for _, c := range []struct {
		subject Subject
		changes string
		named   State
		// maybe may be shown, and earns an effect, only while the state is not named.
		maybe State
	}{
		{Subscription, "start_trial", Trialing, Active},
		{Subscription, paidUp + ", pause", Paused, Canceled},
		{Payment, "pay, dispute, lose_dispute", ChargedBack, Refunded},
	} {
		o, all := outlookOf(t, c.subject, c.changes, 0), func(Transition) bool { return true }
		if !o.Unconstrained() || o.States()[0] != c.named || !slices.Contains(o.States(), c.maybe) || o.Earned(c.maybe, all).Max == 0 {
			t.Errorf("%s, unnamed: may rest in %q", c.changes, o.States())
		}
		o.Named = []State{Trialing, Paused, ChargedBack}
		if o.Unconstrained() || !slices.Equal(o.States(), []State{c.named}) || o.Earned(c.maybe, all).Max != 0 {
			t.Errorf("%s, named: may rest in %q", c.changes, o.States())
		}
	}
}

func TestACheckoutWithoutASubscriptionNeedNotShow(t *testing.T) {
	opened := must(Truth{Subject: Subscription, Amount: 1000}.Apply(Change{Verb: Subscribe, Unbilled: true}))(t)
	for _, c := range []struct {
		next     Change
		rest     []State
		invoices Range
	}{
		{Change{Verb: Expire}, []State{Expired, Unborn}, Range{}},
		{Change{Verb: Activate}, []State{Active}, Range{1, 1}},
		{Change{Verb: Activate, Unbilled: true}, []State{Active}, Range{}},
		{Change{Verb: StartTrial}, []State{Trialing}, Range{0, 1}},
	} {
		o := Outlook{Truth: must(opened.Apply(c.next))(t), Told: 2, Named: []State{Trialing}}
		if !slices.Equal(o.States(), c.rest) || o.EarnedByInvoices(nil) != c.invoices {
			t.Errorf("%+v: may rest in %q, and earns %+v", c.next, o.States(), o.EarnedByInvoices(nil))
		}
	}
}

func TestWhereAReceiverMayRest(t *testing.T) {
	gone := []State{Unborn, Incomplete, Unpaid, Expired}
	for changes, want := range map[string][]State{
		paidUp + ", schedule_cancel":                   {Active},
		paidUp + ", schedule_cancel, end_period":       {Canceled},
		"start_trial, activate":                        {Active},
		paidUp + ", " + otherActive + ", miss_payment": {PastDue, Active},
		paidUp + ", refund":                            slices.Concat([]State{Active}, gone, []State{Canceled}),
		paidUp + ", delete_customer":                   {Canceled, Unborn, Incomplete, Expired},
	} {
		if got := outlookOf(t, Subscription, changes, 0).States(); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", changes, got, want)
		}
	}
	for changes, want := range map[string][]State{
		"pay, dispute, win_dispute":                     {Paid},
		"pay, " + partRefund + ", dispute, win_dispute": {PartiallyRefunded},
		"pay, refund, dispute":                          {Disputed, Refunded},
		"pay, {dispute: {amount: 40%}}, lose_dispute":   {ChargedBack, Paid, PartiallyRefunded},
		"decline, challenge":                            {Failed, Pending, Processing},
		"authorize, capture, fail_capture":              {Failed},
	} {
		o := outlookOf(t, Payment, changes, 0)
		if o.Named = []State{ChargedBack}; !slices.Equal(o.States(), want) {
			t.Errorf("%s: got %q, want %q", changes, o.States(), want)
		}
	}
}
