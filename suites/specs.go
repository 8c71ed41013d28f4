package suites

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
	"github.com/onsi/gomega"

	"github.com/hookvet/hookvet/reports"
	"github.com/hookvet/hookvet/reports/history"
	"github.com/hookvet/hookvet/suites/rules"
	"github.com/hookvet/hookvet/suites/runner"
)

// A suite is the Ginkgo side of a run. Every process has one, and only the first one's host plays.
type suite struct {
	plans  []*runner.Plan
	groups []group
	setup  []func(context.Context)
	host   *host
	// specs gives the scenario of each generated spec, by the spec's full text.
	specs     map[string]scenarioKey
	selection selection
	briefing  briefing
}

// A scenarioKey names a scenario of the config with the given index.
type scenarioKey struct {
	config int
	name   string
}

// A selection is what Ginkgo is going to run.
type selection struct {
	scenarios map[scenarioKey]bool
	// own says that a team's own specs are among it, and may call Play.
	own bool
}

// A briefing is what the first process tells all of them once it has played.
type briefing struct {
	// Outcomes holds each config's outcomes by scenario.
	Outcomes []map[string]Outcome
	// Socket is where the first process takes calls of Play.
	Socket string
}

// A group is a container for the rules of some profiles.
type group struct {
	title    string
	profiles []string
}

// completeGroups checks a team's groups, and adds one for each profile that they leave out.
func completeGroups(groups []group) ([]group, error) {
	var profiles []string
	for _, rule := range rules.All() {
		profiles = append(profiles, rule.Profile)
	}
	profiles = slices.Compact(profiles)
	left := slices.Clone(profiles)
	for _, g := range groups {
		for _, profile := range g.profiles {
			at := slices.Index(left, profile)
			if at < 0 {
				return nil, fmt.Errorf("the group %q names %q, which is in two groups or is not one of %s", g.title, profile, strings.Join(profiles, ", "))
			}
			left = slices.Delete(left, at, at+1)
		}
	}
	for _, profile := range left {
		groups = append(groups, group{profile, []string{profile}})
	}
	return groups, nil
}

func (s *suite) register() {
	ginkgo.SynchronizedBeforeSuite(s.playSelection, func(data []byte) {
		gomega.Expect(json.Unmarshal(data, &s.briefing)).To(gomega.Succeed())
		socket.Store(&s.briefing.Socket)
	})
	for config, plan := range s.plans {
		title := fmt.Sprintf("%s %s (%s)", plan.Traits.Name, plan.Traits.Flow, plan.Config.Path)
		described := plan.Scenarios()
		ginkgo.Describe(title, labels("hookvet", plan.Traits.Name, plan.Traits.Flow), func() {
			for _, g := range s.groups {
				ginkgo.Describe(g.title, labels(g.title), func() {
					for _, scenario := range described {
						s.registerScenario(title+" "+g.title, config, scenario, g.rulesOf(scenario))
					}
				})
			}
		})
	}
}

func (g group) rulesOf(scenario history.Scenario) []reports.Rule {
	names := scenario.Rules
	if scenario.Skip != nil {
		names = names[:1] // As in the report, a scenario that cannot be played counts once.
	}
	return slices.DeleteFunc(rules.All(), func(rule reports.Rule) bool {
		return !slices.Contains(names, rule.Name) || !slices.Contains(g.profiles, rule.Profile)
	})
}

func (s *suite) registerScenario(within string, config int, scenario history.Scenario, judgedBy []reports.Rule) {
	names := append([]string{scenario.Name}, scenario.Tags...)
	if scenario.Control {
		names = append(names, "control")
	}
	ginkgo.Context(scenario.Name, labels(names...), func() {
		for _, rule := range judgedBy {
			text := "upholds " + rule.Name
			s.specs[within+" "+scenario.Name+" "+text] = scenarioKey{config, scenario.Name}
			ginkgo.It(text, labels(rule.Name, rule.Profile), func() {
				assert(s.briefing.Outcomes[config][scenario.Name], rule.Name)
			})
		}
	})
}

// labels turns the characters that Ginkgo keeps for its filters into spaces.
func labels(names ...string) ginkgo.Labels {
	var all ginkgo.Labels
	for _, name := range names {
		if words := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(" &|!,()/:", r) }); len(words) > 0 {
			all = append(all, strings.Join(words, " "))
		}
	}
	return all
}

// assert is the body of a generated spec.
func assert(outcome Outcome, rule string) {
	result, judged := outcome.find(rule)
	switch {
	case len(outcome.Results) == 0:
		ginkgo.Skip("the run stopped before this scenario") // The suite's cleanup fails with the cause.
	case !judged:
		ginkgo.Skip(outcome.Results[0].Message) // A scenario that proved nothing has one result, which says why.
	case result.Verdict == reports.Skipped:
		ginkgo.Skip(result.Message)
	case result.Known != "":
		ginkgo.Skip("known failure: " + result.Known)
	case result.Verdict == reports.Warn:
		ginkgo.AddReportEntry("warning", result.Message)
	}
	gomega.Expect(outcome).To(Uphold(rule))
}

func (s *suite) choose(preview ginkgo.Report) {
	s.selection.scenarios = map[scenarioKey]bool{}
	// In a preview, the specs that are going to run count as passed.
	for _, spec := range preview.SpecReports.WithLeafNodeType(types.NodeTypeIt).WithState(types.SpecStatePassed) {
		if key, generated := s.specs[spec.FullText()]; generated {
			s.selection.scenarios[key] = true
		} else {
			s.selection.own = true
		}
	}
}

// playSelection runs on the first process, while the others wait.
func (s *suite) playSelection(ctx ginkgo.SpecContext) []byte {
	for _, prepare := range s.setup {
		prepare(ctx)
	}
	// Ginkgo runs this when every process is done, and before the cleanups of Setup.
	ginkgo.DeferCleanup(s.finish)
	defer context.AfterFunc(ctx, s.host.interrupt)()

	var told briefing
	var err error
	told.Outcomes, err = s.host.playSelection(s.selection)
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	if s.selection.own {
		var stop func()
		told.Socket, stop, err = serve(s.host)
		gomega.Expect(err).NotTo(gomega.HaveOccurred())
		ginkgo.DeferCleanup(stop)
	}
	data, err := json.Marshal(told)
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	return data
}

// finish writes the report, and fails the suite for whatever no spec could see.
func (s *suite) finish() {
	report, err := s.host.close()
	var complaints []string
	if err != nil {
		complaints = append(complaints, err.Error())
	}
	if report != nil {
		ginkgo.AddReportEntry("hookvet report", s.host.out)
		complaints = append(complaints, s.host.unseen(report)...)
	}
	if len(complaints) > 0 {
		ginkgo.Fail(strings.Join(complaints, "\n"))
	}
}
