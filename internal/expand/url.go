package expand

import (
	"fmt"
	"net/url"
	"strings"
)

// URL expands the template as a URL, escaping each value for the part it is in.
// A value at the very start is a base URL and stays whole, as does a path that
// comes straight after the host.
func (t Template) URL(vars Vars) (string, error) {
	out := ""
	for i, p := range t.parts {
		value, err := p.value(vars)
		if err != nil {
			return "", err
		}
		switch {
		case i == 1 && t.parts[0].kind != literal && strings.HasPrefix(value, "/") && !strings.Contains(out, "?"):
			out = strings.TrimSuffix(out, "/")
		case i > 0 && p.kind != literal:
			if value, err = escapeURL(p, value, out, t.parts[i+1:]); err != nil {
				return "", err
			}
		}
		out += value
	}
	return strings.TrimSpace(out), nil
}

func escapeURL(p part, value, before string, after []part) (string, error) {
	_, afterScheme, _ := strings.Cut(before, "://")
	inPath := strings.Contains(afterScheme, "/")
	switch {
	case strings.ContainsAny(before, "?#"), !inPath && userEndsIn(after):
		return strings.ReplaceAll(url.QueryEscape(value), "+", "%20"), nil
	case inPath && p.kind == envValue:
		return (&url.URL{Path: value}).EscapedPath(), nil
	case inPath:
		return url.PathEscape(value), nil
	case afterScheme != "" && strings.HasPrefix(value, "/"):
		return value, nil
	case strings.ContainsAny(value, "/?#@\\ "):
		return "", fmt.Errorf("%s stands for a host or port, but its value is neither", p)
	default:
		return value, nil
	}
}

// userEndsIn reports whether an @ is still to come before the host, which makes
// what precedes it a user name or password.
func userEndsIn(parts []part) bool {
	for _, p := range parts {
		if at := strings.IndexAny(p.text, "@/?#"); p.kind == literal && at >= 0 {
			return p.text[at] == '@'
		}
	}
	return false
}
