package stripe

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hookvet/hookvet/simulator"
)

// A version is an API version. Versions start with their date, and so sort as text.
type version string

const defaultVersion version = "2026-03-25.dahlia"

// The dates on which what we simulate changed.
const (
	// deferredIntents: a session has no payment intent until the customer confirms.
	deferredIntents version = "2022-08-01"
	// latestCharge: intents lost their list of charges, and charges their list of refunds.
	latestCharge version = "2022-11-15"
	// asyncCapture: automatic_async became the default capture method.
	asyncCapture version = "2024-04-10"
	// basil: invoices lost their direct links, and billing periods moved to the items.
	basil version = "2025-03-31"
	// dahlia: a session's ui_mode got new names.
	dahlia version = "2026-03-25"
)

var (
	versionForm = regexp.MustCompile(`^20\d\d-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])(\.[a-z]+)?$`)
	accountForm = regexp.MustCompile(`^acct_\w+$`)
)

// readOptions checks the options and fills in their defaults.
func readOptions(flow string, given map[string]string) (map[string]string, error) {
	options := map[string]string{"api_version": string(defaultVersion), "thin": "false", "livemode": "false"}
	if flow == subscriptionFlow {
		options["via"] = "api"
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		value, problem := readOption(flow, name, given[name])
		if problem != nil {
			problem.Key = "options." + name
			return nil, problem
		}
		options[name] = value
	}
	return options, nil
}

func readOption(flow, name, value string) (string, *simulator.SettingError) {
	switch name {
	case "api_version":
		return matching(value, versionForm, "an API version, such as 2023-10-16 or "+string(defaultVersion))
	case "account":
		return matching(value, accountForm, "an account id, which starts with acct_")
	case "thin", "livemode":
		return oneOf(value, "true", "false")
	case "via":
		if flow != subscriptionFlow {
			return "", &simulator.SettingError{Reason: "only the subscription flow has this option"}
		}
		return oneOf(value, "api", "checkout")
	}
	return "", &simulator.SettingError{
		Reason:  fmt.Sprintf("Stripe has no option %q", name),
		Choices: []string{"account", "api_version", "livemode", "thin", "via"},
	}
}

func matching(value string, form *regexp.Regexp, what string) (string, *simulator.SettingError) {
	if !form.MatchString(value) {
		return "", &simulator.SettingError{Reason: fmt.Sprintf("%q is not %s", value, what)}
	}
	return value, nil
}

func oneOf(value string, choices ...string) (string, *simulator.SettingError) {
	if folded := strings.ToLower(value); slices.Contains(choices, folded) {
		return folded, nil
	}
	return "", &simulator.SettingError{Reason: fmt.Sprintf("%q is not %s", value, strings.Join(choices, " or ")), Choices: choices}
}
