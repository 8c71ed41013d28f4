package baseline_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/hookvet/hookvet/internal/harness/baseline"
	"github.com/hookvet/hookvet/reports/history"
)

func TestAFileReadsBackAndATypoIsPlaced(t *testing.T) {
	file := filepath.Join(t.TempDir(), "baseline.yaml")
	read := func(text string) (*history.Baseline, error) {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return baseline.Read(file)
	}
	var text strings.Builder
	entry := history.Accepted{Provider: "stripe", Rule: "fast-ack", Probe: "url", Verdict: "fail", Scenarios: []string{"slow", "no", "*"}}
	byLuck := history.Accepted{Provider: "stripe", Rule: "no-state-regression", Verdict: "fail", Scenarios: []string{}}
	for _, want := range [][]history.Accepted{{}, {entry, byLuck}} {
		text.Reset()
		if err := baseline.Write(&text, &history.Baseline{Accepted: want}); err != nil {
			t.Fatal(err)
		}
		if got, err := read(text.String()); err != nil || !reflect.DeepEqual(got.Accepted, want) {
			t.Errorf("read %+v and %v, wrote %+v", got, err, want)
		}
	}
	for typo, says := range map[[2]string]string{{"fast-ack", "fast-ak"}: "fast-ack", {"probe:", "prob:"}: "probe", {"- slow", "- slow["}: "glob", {": fail", ": pass"}: "verdict"} {
		_, err := read(strings.Replace(text.String(), typo[0], typo[1], 1))
		if err == nil || !strings.Contains(err.Error(), "baseline.yaml:") || !strings.Contains(err.Error(), says) {
			t.Errorf("%q gave %v", typo[1], err)
		}
	}
}
