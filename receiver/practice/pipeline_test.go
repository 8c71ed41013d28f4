package practice

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
)

func permutations(n int) [][]int {
	if n == 0 {
		return [][]int{nil}
	}
	var all [][]int
	for _, shorter := range permutations(n - 1) {
		for at := range n {
			all = append(all, slices.Insert(slices.Clone(shorter), at, n-1))
		}
	}
	return all
}

func TestPaymentEndsRightInEveryOrderWithinOneSecond(t *testing.T) {
	r := newRig(t, "", flowPaymentIntent)
	const charge = `"status":"succeeded","captured":true,"amount_captured":2000,"amount_refunded":%d`
	for i, sequence := range permutations(4) {
		id := fmt.Sprint("o", i)
		r.order(id)
		r.replies.Store("/v1/payment_intents/obj_"+id,
			stripeObject(id, `"status":"succeeded","amount_received":2000,"latest_charge":`+stripeObject(id, fmt.Sprintf(charge, 500))))
		events := []string{
			stripeBody("evt_1"+id, "payment_intent.payment_failed", stripeObject(id, `"status":"requires_payment_method","last_payment_error":{}`)),
			succeeded(id),
			stripeBody("evt_2"+id, chargeRefunded, stripeObject(id, fmt.Sprintf(charge, 200))),
			stripeBody("evt_3"+id, chargeRefunded, stripeObject(id, fmt.Sprintf(charge, 500))),
		}
		for _, next := range sequence {
			r.deliver(events[next])
			r.drained("inbox WHERE body IS NOT NULL")
		}
		r.expect(id, "PART_REFUNDED 500 1")
	}
}

func TestCopiesFulfilOnceUnlessTheFlawIsOn(t *testing.T) {
	for entry, want := range map[string]string{"": "PAID 0 1", "idempotent-through-state": "PAID 0 1", "no-dedupe": "PAID 0 8"} {
		r := newRig(t, entry, flowPaymentIntent)
		r.order("a")
		var copies sync.WaitGroup
		for i := range 8 {
			copies.Go(func() { r.deliver(strings.Replace(succeeded("a"), "evt_", fmt.Sprint("evt_", i/2), 1)) })
		}
		copies.Wait()
		r.expect("a", want)
	}
}

func TestPaymentsThatEarnNothing(t *testing.T) {
	r := newRig(t, "", flowPaymentIntent)
	for id, c := range map[string]struct{ old, new, want string }{
		"test-mode":     {`"livemode":true`, `"livemode":false`, "NEW 0 0"},
		"foreign":       {`"livemode":true`, `"livemode":true,"account":"acct_other"`, "NEW 0 0"},
		"unknown-type":  {intentSucceeded, "plan.created", "NEW 0 0"},
		"malformed":     {`"data":{`, `"data":[`, "NEW 0 0"},
		"other-attempt": {`"id":"obj_`, `"id":"old_`, "NEW 0 0"},
		"underpaid":     {"2000", "1999", "PAID 0 0"},
		"in-yen":        {"eur", "jpy", "PAID 0 0"},
	} {
		r.order(id)
		if status := r.deliver(strings.Replace(succeeded(id), c.old, c.new, 1)); status != http.StatusOK {
			t.Errorf("%s: status %d", id, status)
		}
		r.expect(id, c.want)
	}
}

func TestRefusals(t *testing.T) {
	for _, flow := range []string{flowPaymentIntent, flowInbound} {
		r := newRig(t, "", flow)
		got := []int{r.deliverSigned("{}", "another"), r.deliverSigned("{}", ""), r.post("/webhook", "{}", nil), r.deliver(strings.Repeat(" ", maxBodyBytes+1))}
		if want := []int{400, 400, 400, 413}; !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", flow, got, want)
		}
	}
}

func TestOutageOfTheStoreIsNotAcknowledged(t *testing.T) {
	r := newRig(t, "", flowPaymentIntent)
	r.order("a")
	r.post("/admin/database/cut", "", nil)
	if status := r.deliver(succeeded("a")); status != http.StatusInternalServerError {
		t.Errorf("status %d", status)
	}
	r.post("/admin/database/restore", "", nil)
	r.deliver(succeeded("a"))
	r.expect("a", "PAID 0 1")
}

func TestEarlyNewsOutlivesARestart(t *testing.T) {
	r := newRig(t, "", flowPaymentIntent)
	r.deliver(succeeded("a"))
	r.stop()
	r.start()
	r.order("a")
	r.expect("a", "PAID 0 1")
}

func TestSweepHandlesUndeliveredEvents(t *testing.T) {
	r := newRig(t, "", flowPaymentIntent)
	r.order("a")
	r.replies.Store("/v1/events", `{"object":"list","data":[`+succeeded("a")+","+succeeded("not-ours")+`]}`)
	if status := r.post("/admin/reconcile", "", nil); status != http.StatusOK {
		t.Errorf("status %d", status)
	}
	r.expect("a", "PAID 0 1")
}

func TestSubscriptionFollowsItsSuccessorAndNoOther(t *testing.T) {
	r := newRig(t, "", flowSubscription)
	r.order("a")
	subscription := func(id, status string, created, ended int) string {
		return fmt.Sprintf(`{"id":%q,"status":%q,"created":%d,"ended_at":%d,"metadata":{"order_id":"a"}}`, id, status, created, ended)
	}
	side, first, next := subscription("side", "past_due", 2, 0), subscription("obj_a", "canceled", 1, 3), subscription("next", "active", 4, 0)
	r.replies.Store("/v1/subscriptions", `{"data":[`+next+","+subscription("never-paid", "incomplete", 3, 0)+","+side+","+first+`]}`)
	for i, object := range []string{next, first, side} {
		r.deliver(stripeBody(fmt.Sprint("evt_", i), "customer.subscription.updated", object))
		r.expect("a", "ACTIVE 0 1")
	}
}

func TestEveryMessageOfABatchIsBookedOnceAndPassedOn(t *testing.T) {
	r := newRig(t, "", flowInbound)
	messages := func(ids ...string) string {
		for i, id := range ids {
			ids[i] = fmt.Sprintf(`{"id":%q,"from":"15555550100","timestamp":"1700000000","type":"sticker"}`, id)
		}
		return `"messages":[` + strings.Join(ids, ",") + `]`
	}
	r.deliver(whatsAppBody(testAccount, messages("", "a", "b"), messages("c")))
	r.deliver(whatsAppBody(testAccount, messages("c", "a")))
	r.deliver(whatsAppBody("another number", messages("d")))
	for _, id := range []string{"a", "b", "c"} {
		r.expect(id, "RECEIVED 0 1")
	}
	if waiting := r.query("SELECT count(*) FROM outbox"); waiting != "3" {
		t.Errorf("%s calls wait for the calendar, want 3", waiting)
	}
	r.replies.Store("/calendar", "")
	r.drained("outbox")
}

func TestStatusesNeverGoBack(t *testing.T) {
	r := newRig(t, "", flowStatus)
	r.order("a")
	for _, status := range []string{"read", "sent", "played", "delivered"} {
		r.deliver(whatsAppBody(testAccount, fmt.Sprintf(`"statuses":[{"id":"obj_a","status":%q,"timestamp":"1700000000"}]`, status)))
		r.expect("a", "READ 0 1")
	}
}

func TestMajorUnits(t *testing.T) {
	got := []string{majorUnits(1005, "EUR"), majorUnits(1005, "jpy"), majorUnits(1050, "kwd")}
	if want := []string{"10.05 eur", "1005 jpy", "1.050 kwd"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
