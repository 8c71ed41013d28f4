package practice

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/hookvet/hookvet/receiver/internal/whatsapp"
	"github.com/hookvet/hookvet/receiver/practice/internal/store"
)

var errBadSignature = errors.New("no match")

func (a *app) verifyWhatsApp(header http.Header, body []byte) error {
	if !whatsapp.ValidSignature(body, header.Get(whatsapp.SignatureHeader), a.settings.secret) {
		return errBadSignature
	}
	return nil
}

func (a *app) graph() whatsapp.Client {
	return whatsapp.Client{BaseURL: a.settings.apiURL, AccessToken: "practice", PhoneNumberID: a.settings.account, HTTP: a.http}
}

// decodeWhatsApp reads every change of every entry. An item that makes no
// sense is left out, and costs the rest of its batch nothing.
func decodeWhatsApp(notices func(whatsapp.Value) []notice) func([]byte) ([]notice, error) {
	return func(body []byte) (all []notice, err error) {
		var envelope whatsapp.Envelope
		if err = json.Unmarshal(body, &envelope); err != nil {
			err = fmt.Errorf("%w: %w", errUnreadable, err) // a field of the wrong type leaves the others read
		}
		for _, entry := range envelope.Entry {
			for _, change := range entry.Changes {
				if change.Field != "messages" {
					continue
				}
				for _, n := range notices(change.Value) {
					n.Account = change.Value.Metadata.PhoneNumberID
					if n.Object != "" && n.Account != "" && n.At != 0 {
						all = append(all, n)
					}
				}
			}
		}
		return all, err
	}
}

// epoch is zero for a timestamp that cannot be read.
func epoch(timestamp whatsapp.Timestamp) int64 {
	at, err := timestamp.Time()
	if err != nil {
		return 0
	}
	return at.Unix()
}

// messageNotices treats each message, of whatever type, as a request for a booking.
func messageNotices(value whatsapp.Value) (notices []notice) {
	for _, m := range value.Messages {
		notices = append(notices, notice{
			Key: m.ID, Type: m.Type, At: epoch(m.Timestamp),
			Order: m.ID, Object: m.ID, Customer: m.Sender(), Status: received, Text: m.Text.Body,
		})
	}
	return notices
}

func openBooking(n notice) store.Order {
	return store.Order{ID: n.Order, Status: statusNew, Customer: n.Customer, CreatedAt: time.Unix(n.At, 0).UTC().Format(time.RFC3339)}
}

func weighMessage(order store.Order, _ notice) weight {
	if order.Status == statusNew {
		return newer
	}
	return stale
}

func earnedByMessage(order store.Order, n notice) []benefit {
	return []benefit{{kind: "booking", oncePer: order.ID, messages: []message{
		{Channel: bySink, To: "/calendar", About: order.ID, Text: n.Text},
	}}}
}

var messageStatuses = map[string]store.Status{"sent": sent, "delivered": delivered, "read": read, "failed": failed}

// statusNotices keys on the status as well, because all of a message's statuses share its id.
func statusNotices(value whatsapp.Value) (notices []notice) {
	for _, s := range value.Statuses {
		if status, used := messageStatuses[s.Status]; used {
			notices = append(notices, notice{Key: s.ID + " " + s.Status, Type: s.Status, At: epoch(s.Timestamp), Object: s.ID, Status: status})
		}
	}
	return notices
}

// weighStatus goes by rank: statuses tie on time, and any may be skipped.
func weighStatus(order store.Order, n notice) weight {
	ranks := []store.Status{statusNew, sent, failed, delivered, read}
	if slices.Index(ranks, n.Status) > slices.Index(ranks, order.Status) {
		return newer
	}
	return stale
}

func earnedByStatus(order store.Order, _ notice) []benefit {
	switch order.Status {
	case read:
		return []benefit{{kind: "confirmation", oncePer: order.ID}}
	case failed:
		return []benefit{{kind: "fallback", oncePer: order.ID, messages: []message{
			{Channel: byMail, To: order.Email, About: order.ID, Text: "We could not reach you on WhatsApp. Your order is ready."},
		}}}
	default:
		return nil
	}
}
