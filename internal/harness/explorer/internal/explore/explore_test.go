package explore_test

import (
	"flag"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hookvet/hookvet/internal/harness/explorer/internal/explore"
	"github.com/hookvet/hookvet/scenarios"
)

var everything = explore.Allowed{
	Sweep: true, Actions: []string{"browser_return", "ship", "refund"},
	Crash: true, CrashOf: []string{"postgres", "worker"},
	Outages: []scenarios.Dependency{scenarios.Database, scenarios.API}, Slow: []scenarios.Dependency{scenarios.SMTP},
	Hold: true, HoldSetup: true,
}

var kinds = []explore.Kind{explore.Ordinary, explore.Race, explore.Breakdown, explore.Sweep, explore.SweepRace, explore.BadEvent}

func takeOf(g *explore.Generator, kind explore.Kind, n int) (stories []scenarios.Scenario) {
	for i := 0; i < n && g.Has(kind); i++ {
		stories = append(stories, g.Next(kind).Scenario)
	}
	return stories
}

// take draws n ordinary stories, and a fifth as many of each other kind.
func take(g *explore.Generator, n int) []scenarios.Scenario {
	stories := takeOf(g, explore.Ordinary, n)
	for _, kind := range kinds[1:] {
		stories = append(stories, takeOf(g, kind, n/5)...)
	}
	return stories
}

func seedRapid(t *testing.T) {
	t.Helper()
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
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

func TestEveryStoryIsLegalAndSurvivesYAML(t *testing.T) {
	seedRapid(t)
	generators := map[[2]any]*explore.Generator{}
	rapid.Check(t, func(t *rapid.T) {
		subject, seed := rapid.SampledFrom(scenarios.Subjects()).Draw(t, "subject"), rapid.Uint64Range(0, 1).Draw(t, "seed")
		key := [2]any{subject, seed}
		if generators[key] == nil {
			generators[key] = explore.New(subject, seed, everything, nil)
		}
		// Each check goes on where the last left off, so that later rounds are reached.
		for _, s := range take(generators[key], 15) {
			survives(t, s)
			if line := oneLine(s); strings.Contains(line, "resubscribe") && strings.Contains(line, "on: other") {
				t.Fatalf("no receiver could follow %s", line)
			}
		}
	})
}

func TestShrinkingStaysLegalAndEnds(t *testing.T) {
	pool := scenarios.Catalog()
	for _, subject := range scenarios.Subjects() {
		pool = append(pool, take(explore.New(subject, 2, everything, nil), 400)...)
	}
	seedRapid(t)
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
		return take(explore.New(scenarios.Subscription, seed, everything, nil), 200)
	}
	first := stories(7)
	if !reflect.DeepEqual(first, stories(7)) {
		t.Error("one seed gave two lists")
	}
	if reflect.DeepEqual(first, stories(8)) {
		t.Error("two seeds gave one list")
	}
	g := explore.New(scenarios.Subscription, 7, everything, nil)
	takeOf(g, explore.Race, 300)
	if !reflect.DeepEqual(first[:200], takeOf(g, explore.Ordinary, 200)) {
		t.Error("drawing races changed the ordinary stories")
	}
}

func TestShortStoriesComeFirstInEveryOrder(t *testing.T) {
	// Two stories of one change, three of two in two orders, and one of three in six.
	var got []string
	g := explore.New(scenarios.Outbound, 1, everything, nil)
	for range 2 * (2 + 3*2 + 6) {
		if story := g.Next(explore.Ordinary); story.Fault == "order" {
			got = append(got, oneLine(story.Scenario))
		}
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

func TestNoStoryRepeatsUntilEveryCombinationIsCovered(t *testing.T) {
	for _, subject := range scenarios.Subjects() {
		g := explore.New(subject, 3, everything, nil)
		held := map[explore.Combination]bool{}
		for _, kind := range kinds {
			for fresh := true; fresh; {
				story := g.Next(kind)
				fresh = story.Fault == "order"
				for _, c := range story.Holds {
					fresh, held[c] = fresh || !held[c], true
				}
			}
		}
		for _, c := range g.Combinations() {
			if !held[c] {
				t.Errorf("%s: never tried %+v", subject, c)
			}
		}
	}
}

func TestTheFirstBreakdownsStrikeAPaymentInEveryWay(t *testing.T) {
	var got []string
	for _, s := range takeOf(explore.New(scenarios.Payment, 1, everything, nil), explore.Breakdown, 3) {
		got = append(got, oneLine(s))
	}
	want := []string{"pay; deliver: pay; settle; crash; deliver: pay", "pay; slow: {of: smtp};   deliver: pay", "pay; outage:;   deliver: pay"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestOnlyWhatIsAllowedIsUsed(t *testing.T) {
	used := func(allowed explore.Allowed) (keys []string) {
		for _, s := range take(explore.New(scenarios.Payment, 4, allowed, nil), 300) {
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
	if slices.ContainsFunc(take(g, 600), batches) {
		t.Error("a refused story was yielded")
	}
	for _, c := range g.Combinations() {
		if strings.HasPrefix(c.Fault, "batch") {
			t.Errorf("listed, though it cannot be played: %+v", c)
		}
	}
	if explore.New(scenarios.Outbound, 5, everything, func(scenarios.Scenario) bool { return false }).Has(explore.Ordinary) {
		t.Error("nothing is playable, yet it has stories")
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
	const want = `about: Found under no-duplicate-effect. The provider's story is pay, and the news of pay arrives 2 times.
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

func TestAFindTellsOfTheEventsThatGoOutAtTheEnd(t *testing.T) {
	for story, want := range map[string]string{
		"[pay, refund, {deliver: refund}]":              "and the news of pay arrives after later news.",
		"[pay, refund, {deliver: pay}]":                 "and the news arrives once and in order.",
		"[pay, refund, {drop: pay}, {deliver: refund}]": "and the news of pay is dropped.",
	} {
		if about := explore.Describe(parse(t, "steps: "+story), "state-converges").About; !strings.HasSuffix(about, want) {
			t.Errorf("%s is told as %q, which should end in %q", story, about, want)
		}
	}
}
