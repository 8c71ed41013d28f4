package explore_test

import (
	"flag"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hookvet/hookvet/scenarios"
	"github.com/hookvet/hookvet/scenarios/explore"
)

var everything = explore.Allowed{
	Sweep: true, Actions: []string{"browser_return", "ship", "refund"},
	Crash: true, CrashOf: []string{"postgres", "worker"},
	Outages: []scenarios.Dependency{scenarios.Database, scenarios.API}, Slow: []scenarios.Dependency{scenarios.SMTP},
	Hold: true, HoldSetup: true,
}

func take(t rapid.TB, g *explore.Generator, n int) []scenarios.Scenario {
	t.Helper()
	stories := make([]scenarios.Scenario, n)
	for i := range stories {
		var ok bool
		if stories[i], ok = g.Next(); !ok {
			t.Fatalf("the generator ran dry after %d stories", i)
		}
	}
	return stories
}

func parse(t rapid.TB, text string) scenarios.Scenario {
	t.Helper()
	parsed, err := scenarios.Parse("story.yaml", []byte(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	parsed[0].File = ""
	return parsed[0]
}

// survives fails unless the story is legal and comes back from YAML as it was.
func survives(t rapid.TB, s scenarios.Scenario) {
	t.Helper()
	if back := parse(t, string(scenarios.Marshal(s))); !reflect.DeepEqual(back, s) {
		t.Fatalf("YAML altered the story\nbefore: %+v\nafter:  %+v", s, back)
	}
}

func oneLine(s scenarios.Scenario) string { return strings.Join(s.Story(), "; ") }

func TestEveryStorySurvivesYAML(t *testing.T) {
	for _, subject := range scenarios.Subjects() {
		for _, s := range take(t, explore.New(subject, 1, everything, nil), 800) {
			survives(t, s)
		}
	}
}

func TestShrinkingStaysLegalAndEnds(t *testing.T) {
	pool := scenarios.Catalog()
	for _, subject := range scenarios.Subjects() {
		pool = append(pool, take(t, explore.New(subject, 2, everything, nil), 500)...)
	}
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		s := pool[rapid.IntRange(0, len(pool)-1).Draw(t, "story")]
		visited := map[string]bool{}
		for text := string(scenarios.Marshal(s)); !visited[text]; text = string(scenarios.Marshal(s)) {
			visited[text] = true
			survives(t, explore.Describe(s, "no-duplicate-effect"))
			simpler := explore.Simpler(s)
			if len(simpler) == 0 {
				return
			}
			lengths := make([]int, len(simpler))
			for i, candidate := range simpler {
				survives(t, candidate)
				lengths[i] = len(candidate.Story())
			}
			if !slices.IsSorted(append(lengths, len(s.Story()))) || string(scenarios.Marshal(s)) != text {
				t.Fatalf("lengths %v are out of order, or the original was altered: %s", lengths, oneLine(s))
			}
			s = simpler[rapid.IntRange(0, len(simpler)-1).Draw(t, "choice")]
		}
		t.Fatalf("shrinking came back to %s", oneLine(s))
	})
}

func TestTheSeedFixesTheStories(t *testing.T) {
	stories := func(seed uint64) []scenarios.Scenario {
		return take(t, explore.New(scenarios.Subscription, seed, everything, nil), 200)
	}
	first := stories(7)
	if !reflect.DeepEqual(first, stories(7)) {
		t.Error("one seed gave two lists")
	}
	if reflect.DeepEqual(first, stories(8)) {
		t.Error("two seeds gave one list")
	}
}

func TestShortStoriesComeFirstInEveryOrder(t *testing.T) {
	// Two stories of one change, three of two in two orders, and one of three in six.
	var got []string
	for _, s := range take(t, explore.New(scenarios.Outbound, 1, everything, nil), 2+3*2+6) {
		got = append(got, oneLine(s))
	}
	for _, want := range []string{"failed; deliver: failed", "sent; read; deliver: [read, sent]", "sent; delivered; read; deliver: [delivered, read, sent]"} {
		if !slices.Contains(got, want) {
			t.Errorf("%q is not among %q", want, got)
		}
	}
	if slices.Sort(got); len(slices.Compact(got)) != 14 {
		t.Errorf("a story came twice: %q", got)
	}
}

func TestEveryCombinationIsSoonCovered(t *testing.T) {
	for _, subject := range scenarios.Subjects() {
		g := explore.New(subject, 3, explore.Allowed{Sweep: true, Actions: everything.Actions}, nil)
		// Random draws would need about eight times as many stories as combinations.
		take(t, g, 3*len(g.Coverage()))
		for _, c := range g.Coverage() {
			if c.Stories == 0 {
				t.Errorf("%s: never tried %+v", subject, c)
			}
		}
	}
}

func TestOnlyWhatIsAllowedIsUsed(t *testing.T) {
	used := func(allowed explore.Allowed) (keys []string) {
		for _, s := range take(t, explore.New(scenarios.Payment, 4, allowed, nil), 1500) {
			for _, line := range s.Story() {
				key, _, _ := strings.Cut(strings.TrimSpace(line), ":")
				keys = append(keys, key)
			}
		}
		return keys
	}
	none, all := used(explore.Allowed{}), used(everything)
	for _, key := range []string{"reconcile", "do", "together", "crash", "outage"} {
		if slices.Contains(none, key) || !slices.Contains(all, key) {
			t.Errorf("%s: used when forbidden %t, when allowed %t", key, slices.Contains(none, key), slices.Contains(all, key))
		}
	}
}

func TestUnplayableStoriesAreHeldBack(t *testing.T) {
	batches := func(s scenarios.Scenario) bool {
		return scenarios.Has(s.Steps, func(d scenarios.Deliver) bool { return d.Batch })
	}
	g := explore.New(scenarios.Outbound, 5, explore.Allowed{}, func(s scenarios.Scenario) bool { return !batches(s) })
	if slices.ContainsFunc(take(t, g, 600), batches) {
		t.Error("a refused story was yielded")
	}
	for _, c := range g.Coverage() {
		if c.Unplayable != strings.HasPrefix(c.Fault, "batch") {
			t.Errorf("wrongly marked: %+v", c)
		}
	}
	if s, ok := explore.New(scenarios.Outbound, 5, everything, func(scenarios.Scenario) bool { return false }).Next(); ok {
		t.Errorf("nothing is playable, yet it yielded %s", oneLine(s))
	}
}

func TestAFailureShrinksToItsCause(t *testing.T) {
	s := parse(t, `
currency: jpy
steps:
  - decline: {as: decline-1}
  - deliver: {events: decline-1, lose_ack: true}
  - pay: {as: pay-1}
  - outage: [{deliver: {events: pay-1, copies: 8, together: true}}]
  - settle
  - refund
  - fail_refund
  - deliver: [fail_refund, refund]
`)
	fails := func(s scenarios.Scenario) bool {
		return scenarios.Has(s.Steps, func(d scenarios.Deliver) bool { return d.Copies > 1 })
	}
	for {
		simpler := explore.Simpler(s)
		i := slices.IndexFunc(simpler, fails)
		if i < 0 {
			break
		}
		s = simpler[i]
	}
	s = explore.Describe(s, "no-duplicate-effect")
	name, rest, _ := strings.Cut(string(scenarios.Marshal(s)), "\n")
	const want = `about: Breaks no-duplicate-effect when the provider's story is pay, and the news of pay arrives 2 times.
subject: payment
tags: [duplicate]
steps:
  - pay
  - deliver: {events: pay, copies: 2}
`
	if !strings.HasPrefix(name, "name: no-duplicate-effect-pay-duplicated-") || rest != want {
		t.Errorf("got\n%s\n%s", name, rest)
	}
}

func TestFindsGetNamesOfTheirOwn(t *testing.T) {
	a := explore.Describe(parse(t, "steps: [initiate, pay, {deliver: [pay, initiate]}]"), "state-converges")
	b := explore.Describe(parse(t, "steps: [initiate, pay, {deliver: pay}, {deliver: initiate}]"), "state-converges")
	const prefix = "state-converges-initiate-pay-reordered-"
	if a.Name == b.Name || !strings.HasPrefix(a.Name, prefix) || !strings.HasPrefix(b.Name, prefix) {
		t.Errorf("got %q and %q", a.Name, b.Name)
	}
}
