package yamlfile

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

var (
	durationPart  = regexp.MustCompile(`^(\d+(?:\.\d+)?|\.\d+) *([a-zµ]+) *`)
	durationUnits = map[string]time.Duration{
		"ns": time.Nanosecond, "us": time.Microsecond, "µs": time.Microsecond,
		"ms": time.Millisecond, "msec": time.Millisecond, "millisecond": time.Millisecond,
		"s": time.Second, "sec": time.Second, "second": time.Second,
		"m": time.Minute, "min": time.Minute, "minute": time.Minute,
		"h": time.Hour, "hr": time.Hour, "hour": time.Hour,
		"d": day, "day": day, "w": 7 * day, "week": 7 * day,
	}
)

// ParseDuration reads a duration as people type it: 10m, 10 min, 1 hour, 2d or
// 1h 30m. A number other than 0 needs a unit.
func ParseDuration(text string) (time.Duration, error) {
	rest := strings.ToLower(strings.TrimSpace(text))
	if rest == "0" {
		return 0, nil
	}
	var total float64
	for {
		part := durationPart.FindStringSubmatch(rest)
		if part == nil || durationUnit(part[2]) == 0 {
			return 0, fmt.Errorf("%q is not a duration: write a number and a unit, such as 500ms, 10s, 5m, 1h or 2d", text)
		}
		count, err := strconv.ParseFloat(part[1], 64)
		total += count * float64(durationUnit(part[2]))
		if err != nil || total >= math.MaxInt64 {
			return 0, fmt.Errorf("the duration %q is too long", text)
		}
		if rest = rest[len(part[0]):]; rest == "" {
			return time.Duration(math.Round(total)), nil
		}
	}
}

func durationUnit(name string) time.Duration {
	if len(name) > len("ms") {
		name = strings.TrimSuffix(name, "s")
	}
	return durationUnits[name]
}
