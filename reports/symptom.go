package reports

import (
	"cmp"
	"slices"
)

// A Symptom is the evidence by which a failure or a warning joins a finding.
// It is plain data, so that the results of several shards can be grouped together.
type Symptom struct {
	// Title says what was seen, in the app's terms.
	Title string
	// Has lists facts of the evidence, such as the probe that went wrong and the kind of delivery before that.
	Has []string
	// Needs lists each part that the bug may take, if this is its simplest example. A symptom that has all of one is the same bug.
	Needs [][]string
	// Depth is lowest for the symptom that took the least to bring about.
	Depth int
	// Follows names a rule whose failure in the same scenario this may be a consequence of.
	Follows string
	// Consequence marks a symptom that is a finding only under the failure that it follows or is like.
	Consequence bool
	// Transient marks harm that shows only by a passing value, which a reading catches by luck.
	Transient bool
	// Marks holds the records that show it, by Seq: the request that caused it, and the reading.
	Marks []int
}

func (s *Symptom) explains(other *Symptom) bool {
	lacks := func(fact string) bool { return !slices.Contains(other.Has, fact) }
	return s.Title == other.Title || slices.ContainsFunc(s.Needs, func(facts []string) bool { return !slices.ContainsFunc(facts, lacks) })
}

// symptom stands in a title for a result that came without one.
func (e Entry) symptom() *Symptom {
	if e.Symptom != nil {
		return e.Symptom
	}
	return &Symptom{Title: cmp.Or(e.Cause, e.Rule)}
}

// diagnose groups all that is neither a pass nor a skip, and gives each result its finding's title.
// Results are taken from the simplest, so each group begins with its example.
func (c *config) diagnose() {
	var open []*Entry
	for i, e := range c.entries {
		if e.Verdict != Pass && e.Verdict != Skipped {
			open = append(open, &c.entries[i])
		}
	}
	slices.SortStableFunc(open, func(a, b *Entry) int { return c.simplerFirst(*a, *b) })
	groupOf := map[[2]string]int{}
	for _, e := range open {
		s := e.symptom()
		accepts := func(group []*Entry) bool {
			return group[0].Known == e.Known && (group[0].Verdict == e.Verdict || s.Consequence && group[0].Verdict == Fail)
		}
		i := slices.IndexFunc(c.groups, func(group []*Entry) bool { return accepts(group) && group[0].symptom().explains(s) })
		if root, found := groupOf[[2]string{e.Scenario, s.Follows}]; i < 0 && found && accepts(c.groups[root]) {
			i = root
		}
		if i < 0 {
			i, c.groups = len(c.groups), append(c.groups, nil)
		}
		c.groups[i], groupOf[[2]string{e.Scenario, e.Rule}] = append(c.groups[i], e), i
		example := c.groups[i][0]
		e.Finding, e.Cause, e.Fix = example.title(), example.Cause, example.Fix
	}
}

// simplerFirst puts causes before their consequences, and what took little to bring about before what took more.
func (c *config) simplerFirst(a, b Entry) int {
	x, y := a.symptom(), b.symptom()
	return cmp.Or(
		WorseFirst(a.Verdict, b.Verdict),
		preferring(x.Follows == "", y.Follows == ""),
		preferring(a.After == "", b.After == ""),
		preferring(c.isFind(c.scenarios[a.Scenario]), c.isFind(c.scenarios[b.Scenario])),
		cmp.Compare(x.Depth, y.Depth),
		cmp.Compare(b.repeatability(), a.repeatability()),
		preferring(c.isControl(a), c.isControl(b)),
		preferring(c.scenarios[a.Scenario].Derived == "", c.scenarios[b.Scenario].Derived == ""),
		c.clearerFirst(a, b),
		cmp.Compare(len(x.Has), len(y.Has)),
	)
}

// sure is the repeatability of a result that owes nothing to luck. A race that failed
// on this many subjects fails on at least one in more than 99 of 100 further runs.
const sure = 5

// repeatability says how far a result can be trusted to show again, from 0 to sure.
func (e Entry) repeatability() int {
	switch {
	case e.isTransient():
		return 0
	case e.Chance:
		return min(e.Affected, sure)
	}
	return sure
}
