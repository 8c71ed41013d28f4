package rules_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hookvet/hookvet/reports"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/suites/rules"
)

// savedRuns lists a real run in each format that hookvet has written. None is ever rewritten.
func savedRuns(tb testing.TB) []string {
	tb.Helper()
	dirs, _ := filepath.Glob("testdata/format-*")
	if len(dirs) != history.Format {
		tb.Fatalf("there are %d saved runs for %d formats", len(dirs), history.Format)
	}
	return dirs
}

func readFile(tb testing.TB, path ...string) []byte {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func TestARunSavedInAnyFormatKeepsItsVerdicts(t *testing.T) {
	for _, dir := range savedRuns(t) {
		h, err := history.Read(bytes.NewReader(readFile(t, dir, "history.jsonl")))
		if err != nil {
			t.Fatal(err)
		}
		var verdicts []string
		for _, r := range rules.Judge(h).Results {
			verdicts = append(verdicts, fmt.Sprintf("%s %s %s\n", r.Scenario, r.Rule, r.Verdict))
		}
		slices.Sort(verdicts)
		if got := strings.Join(verdicts, ""); got != string(readFile(t, dir, "verdicts.txt")) {
			t.Errorf("%s now gives:\n%s", dir, got)
		}
	}
}

func judgeAndRender(t *testing.T, data []byte) {
	t.Helper()
	h, err := history.Read(bytes.NewReader(data))
	if err != nil {
		return
	}
	report := reports.Merge(rules.Judge(h))
	if err := report.Print(io.Discard, reports.Style{}); err != nil {
		t.Fatal(err)
	}
	if h.End == nil && report.ExitCode() == 0 {
		t.Fatal("a run that was cut off passed")
	}
}

func TestAHistoryWithAnyLineMissingIsStillReported(t *testing.T) {
	lines := bytes.SplitAfter(readFile(t, savedRuns(t)[0], "history.jsonl"), []byte("\n"))
	for i := range lines {
		judgeAndRender(t, bytes.Join(lines[:i], nil))
		judgeAndRender(t, bytes.Join(slices.Concat(lines[:i], lines[i+1:]), nil))
	}
}

func FuzzSavedHistory(f *testing.F) {
	for _, dir := range savedRuns(f) {
		f.Add(readFile(f, dir, "history.jsonl"))
	}
	f.Fuzz(judgeAndRender)
}
