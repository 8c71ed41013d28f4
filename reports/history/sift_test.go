package history_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/hookvet/hookvet/reports/history"
)

func TestSiftingKeepsWholePlaysAndWhatBearsOnThem(t *testing.T) {
	var file bytes.Buffer
	recorder := history.NewRecorder(&file, new(history.Redactor))
	recorder.Begin(&history.Run{Format: history.Format})
	play := func(id int, name string) {
		for _, record := range []*history.Record{
			{Scenario: &history.Scenario{Name: name}},
			{Play: id, Begin: &history.Begin{Scenario: name}},
			{Play: id, Subject: id, Open: &history.Open{Order: name}},
			{Log: &history.Log{Line: "during " + name}},
			{Play: id, Fault: &history.Fault{Kind: history.Crash}},
			{Play: id, Finish: &history.Finish{}},
		} {
			recorder.Add(record)
		}
	}
	play(1, "written")
	recorder.Withhold()
	play(2, "dull")
	play(3, "telling")
	recorder.Sift(func(p *history.Play) bool { return p.Scenario == "telling" })
	recorder.Rename("telling", history.Scenario{Name: "find", File: "find.yaml"})
	if _, err := recorder.Close(history.End{}); err != nil {
		t.Fatal(err)
	}

	h, err := history.Read(&file)
	if err != nil {
		t.Fatal(err)
	}
	var logs []string
	for i, record := range h.Records {
		if record.Seq != i+1 {
			t.Errorf("record %d is numbered %d", i+1, record.Seq)
		}
		if record.Log != nil {
			logs = append(logs, record.Log.Line)
		}
	}
	if !slices.Equal(logs, []string{"during written", "during telling"}) || len(h.Disruptions) != 3 {
		t.Errorf("kept the logs %q and %d crashes", logs, len(h.Disruptions))
	}
	if len(h.Scenarios) != 2 || h.Subject(2) != nil || h.Subject(3).Play.Scenario != "find" || h.Scenario("find").File != "find.yaml" || h.End == nil {
		t.Errorf("kept the wrong plays:\n%+v", h)
	}
}
