package whatsapp_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image/jpeg"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookvet/hookvet/scenarios"
	"github.com/hookvet/hookvet/simulator"
	"github.com/hookvet/hookvet/simulator/providers/internal/stage"
	"github.com/hookvet/hookvet/simulator/providers/whatsapp"
)

const value = "entry.0.changes.0.value."

var message = scenarios.Change{Verb: scenarios.Message}

func open(t *testing.T, flow string, options map[string]string) *stage.Stage {
	return stage.New(t, whatsapp.New, simulator.Settings{Flow: flow, Options: options})
}

func TestBodyIsEscapedAsMetaDoes(t *testing.T) {
	s := open(t, "", nil)
	story, events := s.Play(message)
	body := s.Request(events...).Body
	assert.Contains(t, string(body), `Ol\u00e1, caf\u00e9 f\u00fcr 2 at 19:30 w\/ `+story.Subject.Order+` \ud83d\ude42`)
	assert.False(t, bytes.ContainsFunc(body, func(r rune) bool { return r > unicode.MaxASCII }))
	assert.Equal(t, story.Subject.Text(0), stage.At(body, value+"messages.0.text.body"))
}

func TestEachMessageHasItsOwnIDAndContent(t *testing.T) {
	s := open(t, "", nil)
	story := s.Ledger.Open(s.Subject())
	for i, kind := range scenarios.MessageTypes() {
		_, events := s.Tell(story, scenarios.Change{Verb: scenarios.Message, Type: kind})
		body := s.Request(events...).Body
		assert.Equal(t, s.IDs(story.Subject, i)["message_id"], stage.At(body, value+"messages.0.id"))
		assert.Equal(t, kind, stage.At(body, value+"messages.0.type"))
		assert.NotEmpty(t, stage.At(body, value+"messages.0."+kind))
		assert.Equal(t, kind == "system", stage.At(body, value+"contacts") == "")
	}
}

// layout shows a request's entries, their changes, and the contacts, messages and statuses in each.
func layout(t *testing.T, request simulator.Request) string {
	var envelope struct {
		Entry []struct {
			Changes []struct {
				Value struct{ Contacts, Messages, Statuses []any }
			}
		}
	}
	require.NoError(t, json.Unmarshal(request.Body, &envelope))
	var entries []any
	for _, entry := range envelope.Entry {
		var changes []string
		for _, c := range entry.Changes {
			changes = append(changes, strings.Repeat("c", len(c.Value.Contacts))+strings.Repeat("m", len(c.Value.Messages))+strings.Repeat("s", len(c.Value.Statuses)))
		}
		entries = append(entries, changes)
	}
	return fmt.Sprint(entries...)
}

func TestBatchesGrowAtEveryLevel(t *testing.T) {
	for flow, want := range map[string][]string{
		"inbound": {"[ccmmm]", "[cm cm cm]", "[cm] [cm] [cm]", "[cs ccmmm]"},
		"status":  {"[ccsss]", "[cs cs cs]", "[cs] [cs] [cs]", "[cm ccsss]"},
	} {
		s, changes := open(t, flow, nil), stage.Do(scenarios.MarkSent, scenarios.MarkRead)
		if flow == "inbound" {
			changes = stage.Do(scenarios.Message, scenarios.Message)
		}
		_, one := s.Play(changes...)
		_, another := s.Play(changes[0])
		for level := range s.Traits().BatchLevels {
			sealing := s.Sealing()
			sealing.Level = level
			assert.Equal(t, want[level], layout(t, s.Seal(append(one, another...), sealing)))
		}
	}
}

func TestARedeliveryKeepsTheMessageAndChangesTheEnvelope(t *testing.T) {
	s := open(t, "", nil)
	story, first := s.Play(message)
	again, err := s.Render(story, simulator.Style{Edition: 1})
	require.NoError(t, err)
	assert.Equal(t, "[cm cs]", layout(t, s.Request(again...)))
	assert.Equal(t, stage.At(s.Request(first...).Body, value+"messages"), stage.At(s.Request(again...).Body, value+"messages"))
}

func TestALargeRequestPassesACommonBodyLimit(t *testing.T) {
	for flow, verb := range map[string]scenarios.Verb{"inbound": scenarios.Message, "status": scenarios.MarkSent} {
		s := open(t, flow, nil)
		story, _ := s.Play(stage.Do(verb)...)
		events, err := s.Render(story, simulator.Style{Variant: scenarios.Large})
		require.NoError(t, err)
		assert.InDelta(t, 125<<10, len(s.Request(events...).Body), 24<<10, flow)
	}
}

func TestStatusesShareTheMessageID(t *testing.T) {
	s := open(t, "status", map[string]string{"api_version": "v23.0"})
	story, events := s.Play(stage.Do(scenarios.MarkSent, scenarios.MarkDelivered, scenarios.MarkRead)...)
	for i, status := range []string{"sent", "delivered", "read"} {
		body := s.Request(events[i]).Body
		assert.Equal(t, s.ID(story, "message_id"), stage.At(body, value+"statuses.0.id"))
		assert.Equal(t, status, stage.At(body, value+"statuses.0.status"))
		assert.Equal(t, status != "read", stage.At(body, value+"statuses.0.conversation") != "")
	}
	s = open(t, "status", nil)
	_, events = s.Play(stage.Do(scenarios.MarkSent, scenarios.MarkFailed)...)
	assert.NotContains(t, string(s.Request(events[0]).Body), "conversation")
	assert.Equal(t, "131026", stage.At(s.Request(events[1]).Body, value+"statuses.0.errors.0.code"))
	assert.Equal(t, "[s]", layout(t, s.Request(events[1])))
}

func TestHiddenPhoneNumbersLeaveOnlyTheUserID(t *testing.T) {
	s := open(t, "", map[string]string{"phone_numbers": "hidden"})
	story, events := s.Play(message)
	body := s.Request(events...).Body
	assert.NotContains(t, string(body), story.Subject.Phone)
	assert.Equal(t, s.ID(story, "user_id"), stage.At(body, value+"messages.0.from_user_id"))
}

func TestAForeignMessageNeedsOurOwnNumber(t *testing.T) {
	s := open(t, "", nil)
	story, _ := s.Play(message)
	_, err := s.Render(story, simulator.Style{Variant: scenarios.Foreign})
	var unplayable *simulator.UnplayableError
	require.ErrorAs(t, err, &unplayable)
	assert.Equal(t, "options.phone_number_id", unplayable.Key)
}

func TestHandshake(t *testing.T) {
	request := open(t, "", nil).Provider.(simulator.Handshaker).Handshake("a&b", "1158201444")
	assert.Equal(t, http.MethodGet, request.Method)
	assert.Equal(t, "hub.challenge=1158201444&hub.mode=subscribe&hub.verify_token=a%26b", request.Query.Encode())
}

func TestASendDuringSetupBecomesTheSubject(t *testing.T) {
	s := open(t, "status", nil)
	story := s.Ledger.Open(s.Subject())
	s.Ledger.InSetup(story.ID, true)
	send := `{"to": "+1 555-555-0123", "biz_opaque_callback_data": "7", "text": {"body": "Order\n` + story.Subject.Order + `"}}`
	_, reply := s.Call("POST /v24.0/1/messages", send)
	assert.Equal(t, s.ID(story, "message_id"), stage.At(reply, "messages.0.id"))

	_, events := s.Tell(story, stage.Do(scenarios.MarkSent)...)
	body := s.Request(events...).Body
	assert.Equal(t, "15555550123", stage.At(body, value+"statuses.0.recipient_id"))
	assert.Equal(t, "7", stage.At(body, value+"statuses.0.biz_opaque_callback_data"))
	_, second := s.Call("POST /1/messages", send)
	assert.NotEqual(t, stage.At(reply, "messages.0.id"), stage.At(second, "messages.0.id"))
}

func TestOnlyASendIsAWrite(t *testing.T) {
	s := open(t, "", nil)
	for call, body := range map[string]string{
		"POST /v24.0/1/messages":      `{"status": "read", "message_id": "wamid.1", "typing_indicator": {"type": "text"}}`,
		"POST /v24.0/1/media":         "",
		"POST /v24.0/1/subscriptions": "",
		"GET /oauth/access_token":     "",
		"GET /v19.0/100000000000001":  "",
	} {
		status, _ := s.Call(call, body)
		assert.Equal(t, http.StatusOK, status, call)
	}
	for _, body := range []string{`{"type": "text"}`, `{"to": `} {
		status, _ := s.Call("POST /1/messages", body)
		assert.Equal(t, http.StatusBadRequest, status)
	}
	assert.Zero(t, s.Writes())

	_, first := s.Call("POST /v24.0/1/messages", `{"recipient": "US.1"}`)
	_, second := s.Call("POST /v24.0/1/messages", "to=15555550123")
	assert.NotEqual(t, stage.At(first, "messages.0.id"), stage.At(second, "messages.0.id"))
	assert.Equal(t, 2, s.Writes())
	assert.Empty(t, s.Ledger.Stories(), "a reply is no subject")
}

func TestAnOutageAnswersWithMetasErrorCode(t *testing.T) {
	api, reply := simulator.NewAPI(open(t, "", nil).Ledger), httptest.NewRecorder()
	defer api.Gate.Cut().End()
	api.ServeHTTP(reply, httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/v24.0/1/messages", nil))

	var body struct{ Error struct{ Code int } }
	require.NoError(t, json.Unmarshal(reply.Body.Bytes(), &body))
	assert.Equal(t, 131016, body.Error.Code)
}

func TestAnImageCanBeDownloaded(t *testing.T) {
	s := open(t, "", nil)
	_, events := s.Play(scenarios.Change{Verb: scenarios.Message, Type: "image"}, scenarios.Change{Verb: scenarios.Message, Type: "video"})
	body := s.Request(events[0]).Body
	file := s.Get(stage.At(s.Get("/v24.0/"+stage.At(body, value+"messages.0.image.id")), "url"))
	digest := sha256.Sum256(file)
	assert.Equal(t, base64.StdEncoding.EncodeToString(digest[:]), stage.At(body, value+"messages.0.image.sha256"))
	_, err := jpeg.Decode(bytes.NewReader(file))
	require.NoError(t, err)
	assert.False(t, s.LastCall().Unsimulated)

	s.Get(stage.At(s.Request(events[1]).Body, value+"messages.0.video.url"))
	assert.True(t, s.LastCall().Unsimulated, "a video is only a stand-in")
}
