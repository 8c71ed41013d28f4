package practice

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/stripe/stripe-go/v85"
	"github.com/stripe/stripe-go/v85/webhook"
)

const (
	stripeSignature = "Stripe-Signature"
	orderKey        = "order_id" // in an object's metadata
	pageSize        = 100
	// sweepOverlap is how far each sweep reaches back into the one before.
	sweepOverlap = time.Minute
)

func newStripeClient(apiURL string, client *http.Client) *stripe.Client {
	return stripe.NewClient("sk_live_practice", stripe.WithBackends(stripe.NewBackendsWithConfig(&stripe.BackendConfig{
		URL:               stripe.String(apiURL),
		HTTPClient:        client,
		MaxNetworkRetries: stripe.Int64(0), // the inbox retries, and sooner
		EnableTelemetry:   new(false),
		LeveledLogger:     &stripe.LeveledLogger{Level: stripe.LevelNull},
	})))
}

func (a *app) verifyStripe(header http.Header, body []byte) error {
	return webhook.ValidatePayload(body, header.Get(stripeSignature), a.settings.secret)
}

// stripeEvent is the envelope. Unlike stripe.Event, it leaves the object unparsed.
type stripeEvent struct {
	ID         string `json:"id"`
	Type       string `json:"type"`
	Created    int64  `json:"created"`
	Account    string `json:"account"`
	Livemode   bool   `json:"livemode"`
	APIVersion string `json:"api_version"`
	Data       struct {
		Object json.RawMessage `json:"object"`
	} `json:"data"`
}

// objectReader makes a notice of an event's object.
type objectReader func(object []byte) (notice, error)

func readAs[T any](describe func(*T) notice) objectReader {
	return func(object []byte) (notice, error) {
		var typed T
		if err := json.Unmarshal(object, &typed); err != nil {
			return notice{}, err
		}
		return describe(&typed), nil
	}
}

// decodeStripe reads the event types that have a reader, and passes over the rest.
func decodeStripe(readers map[string]objectReader) func([]byte) ([]notice, error) {
	return func(body []byte) ([]notice, error) {
		var event stripeEvent
		if err := json.Unmarshal(body, &event); err != nil {
			return nil, fmt.Errorf("%w: %w", errUnreadable, err)
		}
		reader, used := readers[event.Type]
		if !used {
			return nil, nil
		}
		n, err := reader(event.Data.Object)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", errUnreadable, err)
		}
		if event.ID == "" || n.Object+n.Session == "" {
			return nil, fmt.Errorf("%w: an id is missing", errUnreadable)
		}
		n.Key, n.Type, n.At = event.ID, event.Type, event.Created
		n.Account, n.Test = event.Account, !event.Livemode
		return []notice{n}, nil
	}
}

// replayUndelivered handles every event that Stripe has not had acknowledged.
// They pass through the same guard as deliveries, so the two may race.
func (a *app) replayUndelivered(ctx context.Context) error {
	a.sweeping.Lock()
	defer a.sweeping.Unlock()
	began := time.Now()
	var events []*stripe.Event
	for event, err := range a.undelivered(ctx).All(ctx) {
		if err != nil {
			return err
		}
		events = append(events, event)
	}
	if err := a.replay(ctx, events); err != nil {
		return err
	}
	a.sweptAt = began
	return nil
}

func (a *app) undelivered(ctx context.Context) *stripe.V1List[*stripe.Event] {
	params := &stripe.EventListParams{DeliverySuccess: new(false)}
	params.Limit = stripe.Int64(pageSize)
	if !a.sweptAt.IsZero() {
		params.CreatedRange = &stripe.RangeQueryParams{GreaterThanOrEqual: a.sweptAt.Add(-sweepOverlap).Unix()}
	}
	return a.stripe.V1Events.List(ctx, params)
}

// replay handles listed events, oldest first. One that fails stops no other.
func (a *app) replay(ctx context.Context, events []*stripe.Event) (err error) {
	for _, event := range slices.Backward(events) {
		err = errors.Join(err, a.forEachNotice(ctx, event.LastResponse.RawJSON, a.handleKnown))
	}
	return err
}

func isMissing(err error) bool {
	failure, ok := errors.AsType[*stripe.Error](err)
	return ok && failure.HTTPStatusCode == http.StatusNotFound
}
