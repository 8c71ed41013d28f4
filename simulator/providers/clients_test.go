package providers_test

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mercadopago/sdk-go/pkg/config"
	"github.com/mercadopago/sdk-go/pkg/payment"
	"github.com/mercadopago/sdk-go/pkg/refund"
	"github.com/razorpay/razorpay-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twilio/twilio-go/client"
	messages "github.com/twilio/twilio-go/rest/api/v2010"

	"github.com/hookvet/hookvet/scenarios"
	"github.com/hookvet/hookvet/simulator"
	"github.com/hookvet/hookvet/simulator/providers/internal/stage"
)

// toStage sends every request to the stage's server, whatever host an SDK has in mind.
type toStage struct{ *stage.Stage }

func (s toStage) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.URL.Scheme, r.URL.Host = "http", strings.TrimPrefix(s.URL, "http://")
	return http.DefaultTransport.RoundTrip(r)
}

func TestRazorpaySDKReadsTheAPI(t *testing.T) {
	s := stage.New(t, named("razorpay"), simulator.Settings{})
	sdk := razorpay.NewClient("key", "secret")
	razorpay.Request.BaseURL = s.URL
	s.Play(stage.Pay)
	story, _ := s.Play(scenarios.Change{Verb: scenarios.Decline, On: "first"}, stage.Pay, stage.Refund(30))

	fetched, err := sdk.Payment.Fetch(s.ID(story, "payment_id"), nil, nil)
	require.NoError(t, err)
	assert.Subset(t, fetched, map[string]any{"status": "captured", "refund_status": "partial", "amount_refunded": 3000.0})
	order, err := sdk.Order.Fetch(s.ID(story, "session_id"), nil, nil)
	require.NoError(t, err)
	assert.Subset(t, order, map[string]any{"status": "paid", "receipt": story.Subject.Order})
	attempts, err := sdk.Order.Payments(s.ID(story, "session_id"), nil, nil)
	require.NoError(t, err)
	assert.Len(t, attempts["items"], 2)

	last, err := sdk.Payment.All(map[string]any{"count": 2, "skip": 2, "from": time.Now().Add(-2 * time.Hour).Unix()}, nil)
	require.NoError(t, err)
	assert.Len(t, last["items"], 1)
	_, err = sdk.Payment.Fetch("pay_unknown", nil, nil)
	assert.ErrorContains(t, err, "does not exist")
}

func TestMercadoPagoSDKReadsTheAPI(t *testing.T) {
	s := stage.New(t, named("mercadopago"), simulator.Settings{})
	sdk, err := config.New("token", config.WithHTTPClient(&http.Client{Transport: toStage{s}}))
	require.NoError(t, err)
	s.Play(stage.Pay)
	story, _ := s.Play(stage.Pay, stage.Refund(30))
	id, err := strconv.Atoi(s.ID(story, "payment_id"))
	require.NoError(t, err)

	fetched, err := payment.NewClient(sdk).Get(t.Context(), id)
	require.NoError(t, err)
	assert.Equal(t, []any{"approved", "partially_refunded", 100.0, 30.0},
		[]any{fetched.Status, fetched.StatusDetail, fetched.TransactionAmount, fetched.TransactionAmountRefunded})
	assert.True(t, story.UpdatedAt().Equal(fetched.DateLastUpdated))
	refunds, err := refund.NewClient(sdk).List(t.Context(), id)
	require.NoError(t, err)
	assert.Len(t, refunds, 1)
	found, err := payment.NewClient(sdk).Search(t.Context(), payment.SearchRequest{Filters: map[string]string{"external_reference": story.Subject.Order}})
	require.NoError(t, err)
	require.Equal(t, 1, found.Paging.Total)
	assert.Equal(t, id, found.Results[0].ID)
}

func twilioSDK(s *stage.Stage) *messages.ApiService {
	sdk := &client.Client{Credentials: client.NewCredentials("AC1", s.Secret), HTTPClient: &http.Client{Transport: toStage{s}}}
	sdk.SetAccountSid("AC1")
	return messages.NewApiServiceWithClient(sdk)
}

func TestTwilioSDKSendsAMessageThatBecomesTheSubject(t *testing.T) {
	s := stage.New(t, named("twilio"), simulator.Settings{Flow: "status", Options: map[string]string{"channel": "sms"}})
	story := s.Ledger.Open(s.Subject())
	s.Ledger.InSetup(story.ID, true)

	sent, err := twilioSDK(s).CreateMessage(new(messages.CreateMessageParams).SetTo("+15555550123").SetBody("About " + story.Subject.Order))
	require.NoError(t, err)
	assert.Equal(t, s.ID(story, "message_id"), *sent.Sid)
	story, events := s.Tell(story, stage.Do(scenarios.MarkSent, scenarios.MarkFailed)...)
	assert.Contains(t, string(events[1].Body), "To=%2B15555550123")

	fetched, err := twilioSDK(s).FetchMessage(*sent.Sid, nil)
	require.NoError(t, err)
	assert.Equal(t, []any{"undelivered", 30003}, []any{*fetched.Status, *fetched.ErrorCode})
	assert.Equal(t, story.UpdatedAt().UTC().Format(time.RFC1123Z), *fetched.DateUpdated)

	read, _ := s.Play(stage.Do(scenarios.MarkSent)...)
	_, _, err = s.Ledger.Apply(read.ID, scenarios.Change{Verb: scenarios.MarkRead}, time.Now())
	assert.ErrorContains(t, err, "SMS has no read receipts")
}

func TestTwilioSDKPagesThroughIncomingMessages(t *testing.T) {
	s := stage.New(t, named("twilio"), simulator.Settings{})
	s.Play(stage.Do(scenarios.Message, scenarios.Message, scenarios.Message, scenarios.Message)...)
	story, _ := s.Play(scenarios.Change{Verb: scenarios.Message, Type: "image"})
	sdk, list := twilioSDK(s), func() *messages.ListMessageParams { return new(messages.ListMessageParams).SetPageSize(2) }

	all, err := sdk.ListMessage(list().SetDateSentAfter(time.Now().Add(-2 * time.Hour)))
	require.NoError(t, err)
	assert.Len(t, all, 5)
	recent, err := sdk.ListMessage(list().SetDateSentAfter(time.Now()))
	require.NoError(t, err)
	assert.Empty(t, recent)
	own, err := sdk.ListMessage(list().SetFrom("whatsapp:+" + story.Subject.Phone))
	require.NoError(t, err)
	require.Len(t, own, 1)
	assert.Equal(t, []string{story.Subject.Text(0), "1"}, []string{*own[0].Body, *own[0].NumMedia})

	_, err = sdk.CreateMessage(new(messages.CreateMessageParams).SetTo(*own[0].From).SetBody("Thanks"))
	require.NoError(t, err)
	assert.Equal(t, 1, s.Writes())
	assert.Len(t, s.Ledger.Stories(), 2, "a reply is no subject")
}
