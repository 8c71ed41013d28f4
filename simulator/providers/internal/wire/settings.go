package wire

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hookvet/hookvet/simulator"
)

// Flow returns the flow that the settings ask for. The first flow is the default.
func Flow(settings simulator.Settings, flows ...string) (string, error) {
	switch {
	case settings.Flow == "":
		return flows[0], nil
	case slices.Contains(flows, settings.Flow):
		return settings.Flow, nil
	}
	return "", &simulator.SettingError{Key: "flow", Reason: fmt.Sprintf("unknown flow %q", settings.Flow), Choices: flows}
}

// Options lays the options of the settings over their defaults.
func Options(settings simulator.Settings, defaults map[string]string) (map[string]string, error) {
	options := make(map[string]string, len(defaults))
	maps.Copy(options, defaults)
	for _, name := range slices.Sorted(maps.Keys(settings.Options)) {
		if _, known := defaults[name]; !known {
			return nil, &simulator.SettingError{
				Key: "options." + name, Reason: fmt.Sprintf("unknown option %q", name), Choices: slices.Sorted(maps.Keys(defaults)),
			}
		}
		if value := settings.Options[name]; value != "" {
			options[name] = value
		}
	}
	return options, nil
}

// OneOf checks that an option has one of the given values.
func OneOf(options map[string]string, name string, choices ...string) error {
	if slices.Contains(choices, options[name]) {
		return nil
	}
	return &simulator.SettingError{Key: "options." + name, Reason: fmt.Sprintf("unknown value %q", options[name]), Choices: choices}
}

// Cannot says that the real provider could not send something.
func Cannot(format string, args ...any) error {
	return &simulator.UnplayableError{Reason: fmt.Sprintf(format, args...)}
}

// NeedsAccount says that news of another account is foreign only to a receiver
// whose own account the config declares.
func NeedsAccount(option string) error {
	return &simulator.UnplayableError{Reason: "the config does not say which account is the receiver's own", Key: "options." + option}
}

// NeedsLivemode says that a test event is out of place only at a live receiver.
func NeedsLivemode() error {
	return &simulator.UnplayableError{Reason: "the config does not say that the receiver is in live mode", Key: "options.livemode"}
}
