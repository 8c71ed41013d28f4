package yamlfile_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/hookvet/hookvet/internal/yamlfile"
)

type story struct {
	Pos     yamlfile.Pos          `yaml:",pos"`
	Name    yamlfile.At[string]   `yaml:"name,required" doc:"What it is called."`
	Tags    yamlfile.List[string] `yaml:"tags"`
	Steps   yamlfile.Map[story]   `yaml:"steps"`
	Labels  map[string]uint8      `yaml:"labels"`
	Next    *story                `yaml:"next"`
	Options options               `yaml:",inline"`
}

type options struct {
	Wait     time.Duration `yaml:"wait"`
	Copies   int           `yaml:"copies"`
	Share    float64       `yaml:"share"`
	SameTime bool          `yaml:"same_time"`
}

func decode(file string) (s story, err error) {
	root, err := yamlfile.ParseOne("f.yaml", []byte(file))
	if err != nil {
		return s, err
	}
	return s, root.Decode(&s)
}

func TestDecode(t *testing.T) {
	s, err := decode(`
Name: 0123
tags: one
steps: {z: {name: last, tags: [a, b]}, a: {name: first}}
labels: {Kept: 7}
next:
wait: 10 min
copies: 010
share: .5
Same-Time: Yes
`)
	if err != nil {
		t.Fatal(err)
	}
	got := []any{s.Pos.Line, s.Name.Value, s.Name.Pos.String(), []string(s.Tags), s.Steps.Names(), s.Labels, s.Next == nil, s.Options}
	want := []any{2, "0123", "f.yaml:2:7", []string{"one"}, []string{"z", "a"}, map[string]uint8{"Kept": 7}, true, options{10 * time.Minute, 10, 0.5, true}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestSubstitute(t *testing.T) {
	root, _ := yamlfile.ParseOne("f.yaml", []byte("name: x\ncopies: $N\nwait: $UNKNOWN"))
	root.Substitute(func(typed string) (string, bool, error) {
		return strings.ReplaceAll(typed, "$N", "8"), typed != "$UNKNOWN", nil
	})
	var s story
	if err := root.Decode(&s); err != nil || s.Options != (options{Copies: 8}) {
		t.Errorf("got %+v, %v", s.Options, err)
	}
}

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"0": 0, "500ms": 500 * time.Millisecond, "10 s": 10 * time.Second, "10 Mins": 10 * time.Minute, "1 hour": time.Hour,
		"1h30m": 90 * time.Minute, "1 hr 30 minutes": 90 * time.Minute, "1.5h": 90 * time.Minute, "2d": 48 * time.Hour,
	} {
		if got, err := yamlfile.ParseDuration(text); err != nil || got != want {
			t.Errorf("%q: got %s, %v; want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"", "10", "-1s", "1 month", "1h30", "1,5s", "s", "9999999999 weeks"} {
		if got, err := yamlfile.ParseDuration(text); err == nil {
			t.Errorf("%q: got %s, want an error", text, got)
		}
	}
}

func TestSuggest(t *testing.T) {
	known := []string{"order", "url", "setup", "secret", "settle"}
	for typed, want := range map[string]string{
		"secert": "secret", "ulr": "url", "SETUP": "setup", "order_id": "order", "webhook_url": "url", "banana": "", "x": "",
	} {
		if got := yamlfile.Suggest(typed, known); got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}

func TestSchemaFollowsTheTags(t *testing.T) {
	var schema struct {
		Defs map[string]struct {
			Required             []string
			AdditionalProperties *bool
			Properties           map[string]struct {
				Ref               string `json:"$ref"`
				Description, Type string
			}
		} `json:"$defs"`
	}
	if err := json.Unmarshal(yamlfile.Schema("stories", story{}), &schema); err != nil {
		t.Fatal(err)
	}
	def := schema.Defs["story"]
	got := []any{def.Required, *def.AdditionalProperties, len(def.Properties), def.Properties["name"].Description, def.Properties["next"].Ref, def.Properties["wait"].Type}
	if want := []any{[]string{"name"}, false, 9, "What it is called.", "#/$defs/story", "string"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}
