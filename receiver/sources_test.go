package receiver

import (
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"
)

// keys lists a batch's keys, with "malformed" for a body that is set aside.
func keys(batch []news) string {
	var all []string
	for _, n := range batch {
		if n.kind == kindMalformed {
			n.key = kindMalformed
		}
		all = append(all, n.key)
	}
	return strings.Join(all, ", ")
}

func changed(base, changes object) object {
	result := maps.Clone(base)
	maps.Copy(result, changes)
	return result
}

func TestStripeSignature(t *testing.T) {
	body, now := []byte(`{"id":"evt_1"}`), time.Now()
	for name, tc := range map[string]struct {
		header http.Header
		want   bool
	}{
		"genuine":       {stripeSignature(body, now, secret), true},
		"rolled, first": {stripeSignature(body, now, secret, "other"), true},
		"rolled, last":  {stripeSignature(body, now, "other", secret), true},
		"unsigned":      {nil, false},
		"wrong key":     {stripeSignature(body, now, "other"), false},
		"empty key":     {stripeSignature(body, now, ""), false},
		"other body":    {stripeSignature([]byte("{}"), now, secret), false},
		"stale":         {stripeSignature(body, now.Add(-time.Hour), secret), false},
	} {
		equal(t, name, StripeSettings{WebhookSecret: secret}.signed(tc.header, body), tc.want)
	}
}

func TestStripeSplit(t *testing.T) {
	_, event := pay.render("order")
	event["id"] = "evt_1"
	about := func(fields object) object { return object{"object": fields} }
	source := StripeSettings{Livemode: true, Account: ourAccount}
	for name, tc := range map[string]struct {
		changes object
		want    string
	}{
		"ours":                   {nil, "evt_1"},
		"names our account":      {object{"account": ourAccount}, "evt_1"},
		"another API version":    {object{"api_version": "2020-08-27"}, "evt_1"},
		"another account":        {object{"account": "acct_other"}, ""},
		"test mode":              {object{"livemode": false}, ""},
		"unknown type and shape": {object{"type": "payout.paid", "data": about(object{"status": 7})}, ""},
		"charge with no intent":  {object{"type": "charge.refunded", "data": about(object{"id": "ch_1"})}, ""},
		"no object":              {object{"data": nil}, "malformed"},
		"no time":                {object{"created": nil}, "malformed"},
		"amount as text":         {object{"data": about(object{"id": "pi_1", "amount_received": "9"})}, "malformed"},
		"endless id":             {object{"id": strings.Repeat("e", 9000)}, "malformed"},
	} {
		equal(t, name, keys(source.split(encode(changed(event, tc.changes)))), tc.want)
	}
	for _, body := range []string{"", "{", "[]", "null"} {
		equal(t, body, keys(source.split([]byte(body))), "malformed")
	}
}

func TestWhatsAppSplit(t *testing.T) {
	messages := func(items ...object) object { return change(ourNumber, "messages", items...) }
	beforeGood := func(changes object) []byte {
		return envelope(entry(messages(changed(message("a"), changes), message("b"))))
	}
	for name, tc := range map[string]struct {
		body []byte
		want string
	}{
		"every level": {envelope(
			entry(messages(message("a"), message("b")), change(ourNumber, "statuses", status("x", sent), status("x", read))),
			entry(messages(message("c"))),
		), "a, b, x sent, x read, c"},
		"another number":    {envelope(entry(change("2002", "messages", message("a")), messages(message("b")))), "b"},
		"another field":     {envelope(entry(changed(messages(message("a")), object{"field": "history"}))), ""},
		"unknown status":    {envelope(entry(change(ourNumber, "statuses", status("x", "played")))), ""},
		"user id only":      {beforeGood(object{"from": nil, "from_user_id": "US.1"}), "a, b"},
		"reaction":          {beforeGood(object{"type": "reaction"}), "b"},
		"text with no body": {beforeGood(object{"text": nil}), "b, malformed"},
		"no sender":         {beforeGood(object{"from": nil}), "b, malformed"},
		"NUL in the id":     {beforeGood(object{"id": "a\x00"}), "b, malformed"},
		"wrong type":        {beforeGood(object{"timestamp": true}), "b, malformed"},
		"endless time":      {beforeGood(object{"timestamp": "999999999999999"}), "b, malformed"},
		"not JSON":          {[]byte("{"), "malformed"},
	} {
		equal(t, name, keys(WhatsAppSettings{PhoneNumberID: ourNumber}.split(tc.body)), tc.want)
	}
}
