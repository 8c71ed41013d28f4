package simulator_test

import (
	"errors"
	"reflect"
	"testing"
	"time"

	"github.com/hookvet/hookvet/scenarios"
	"github.com/hookvet/hookvet/simulator"
)

var paidInPart = simulator.Plot{Gap: time.Second, Changes: []scenarios.Change{
	{Verb: scenarios.Pay}, {Verb: scenarios.Refund, Amount: scenarios.Amount{Percent: 30}},
}}

func shelve(t *testing.T, ledger *simulator.Ledger, subject *simulator.Subject) (id int, events []simulator.Event) {
	t.Helper()
	id = ledger.Open(subject).ID
	events, err := ledger.Shelve(id, &paidInPart)
	if err != nil || len(events) != 2 || !ledger.Shelved(id) {
		t.Fatalf("shelving gave %v, %v", events, err)
	}
	return id, events
}

func TestAShelvedStoryIsTheOneThatWouldHaveBeenPlayed(t *testing.T) {
	for name, alter := range map[string]func(*simulator.Subject){
		"plain":                  func(*simulator.Subject) {},
		"with notes":             func(s *simulator.Subject) { s.Notes = map[string]string{"metadata": "a=1"} },
		"with its own address":   func(s *simulator.Subject) { s.Email = "fixed@example.com" },
		"with a separator in it": func(s *simulator.Subject) { s.Name = "a\x00b" },
	} {
		shelving, playing := simulator.NewLedger(plain{}), simulator.NewLedger(plain{})
		subject := shelving.Invent(1)
		alter(subject)
		_, events := shelve(t, shelving, subject)
		played := playing.Open(subject)
		for _, change := range paidInPart.Changes {
			played, _, _ = playing.Apply(played.ID, change, played.UpdatedAt().Add(time.Second))
		}
		for _, id := range []string{subject.Order, paymentID(played), events[1].ID} {
			if found, err := shelving.Find(id); err != nil || !reflect.DeepEqual(found, played) {
				t.Errorf("%s: %s finds %+v, %v; want %+v", name, id, found, err, played)
			}
		}
		if !shelving.Shelved(played.ID) {
			t.Errorf("%s: a lookup took the story off the shelf", name)
		}
		if got := shelving.Events(); !reflect.DeepEqual(got, playing.Events()) || !reflect.DeepEqual(shelving.Stories(), playing.Stories()) {
			t.Errorf("%s: the lists differ; the events are %+v", name, got)
		}
	}
}

func TestTheReceiverCanChangeAShelvedStory(t *testing.T) {
	ledger := simulator.NewLedger(plain{})
	id, _ := shelve(t, ledger, ledger.Invent(1))
	if _, err := ledger.Grant(id, scenarios.Change{Verb: scenarios.Refund}); err != nil {
		t.Fatal(err)
	}
	if state, events := ledger.Story(id).Truth.Own().State, ledger.Events(); state != scenarios.Refunded || len(events) != 3 {
		t.Errorf("the payment is %s, with the events %+v", state, events)
	}
}

func TestOnlyAWholeStoryIsShelved(t *testing.T) {
	ledger := simulator.NewLedger(plain{})
	story, _ := ledger.Grant(ledger.Open(ledger.Invent(1)).ID, scenarios.Change{Verb: scenarios.Pay})
	if _, err := ledger.Shelve(story.ID, &paidInPart); !errors.Is(err, simulator.ErrBegun) || ledger.Story(story.ID) != story {
		t.Errorf("shelving a story that had begun gave %v", err)
	}
}
