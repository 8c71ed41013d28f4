package proxy

import (
	"bytes"
	"crypto/rand"
	"embed"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

//go:embed shims
var shims embed.FS

const (
	nodeShim   = "node.cjs"
	pythonShim = "sitecustomize.py"
)

// Environment returns the NAME=value pairs that send an app's HTTPS calls to
// the proxy at proxyURL. getenv reads the environment that the app would have
// had, whose NO_PROXY, NODE_OPTIONS and PYTHONPATH are extended, not replaced.
func (a *Authority) Environment(proxyURL string, getenv func(name string) string) []string {
	direct := a.noProxy(getenv("NO_PROXY") + "," + getenv("no_proxy"))
	return []string{
		"HTTPS_PROXY=" + proxyURL,
		"https_proxy=" + proxyURL,
		"NO_PROXY=" + direct,
		"no_proxy=" + direct,
		"SSL_CERT_FILE=" + a.File(),
		"CURL_CA_BUNDLE=" + a.File(),
		"REQUESTS_CA_BUNDLE=" + a.File(),
		"NODE_EXTRA_CA_CERTS=" + a.File(),
		"NODE_OPTIONS=" + prepend("--require "+nodeQuote(filepath.Join(a.dir, nodeShim)), " ", getenv("NODE_OPTIONS")),
		"PYTHONPATH=" + prepend(a.dir, string(os.PathListSeparator), getenv("PYTHONPATH")),
	}
}

// Extends reports whether Environment keeps the app's own value of a variable
// as part of the one it gives.
func Extends(name string) bool {
	return slices.Contains([]string{"NO_PROXY", "no_proxy", "NODE_OPTIONS", "PYTHONPATH"}, name)
}

// PublicFiles returns the paths that the environment refers to. None is secret.
func (a *Authority) PublicFiles() []string {
	return []string{a.File(), filepath.Join(a.dir, nodeShim), filepath.Join(a.dir, pythonShim)}
}

// noProxy lists loopback and the user's own exceptions, apart from any that
// would let the app reach the real provider.
func (a *Authority) noProxy(own string) string {
	direct := []string{"localhost", "127.0.0.1", "::1"}
	for entry := range strings.FieldsSeq(strings.ReplaceAll(own, ",", " ")) {
		proxyFor := (&httpproxy.Config{HTTPSProxy: "proxy.invalid", NoProxy: entry}).ProxyFunc()
		exempts := func(host string) bool {
			via, _ := proxyFor(&url.URL{Scheme: "https", Host: host})
			// Some clients match by plain suffix.
			return via == nil || strings.HasSuffix(host, canonical(strings.TrimLeft(entry, "*.")))
		}
		if !slices.Contains(direct, entry) && !slices.ContainsFunc(a.hosts, exempts) {
			direct = append(direct, entry)
		}
	}
	return strings.Join(direct, ",")
}

// prepend puts item before a list, unless an earlier call has.
func prepend(item, separator, list string) string {
	switch {
	case list == "":
		return item
	case strings.HasPrefix(list+separator, item+separator):
		return list
	default:
		return item + separator + list
	}
}

// nodeQuote makes one argument of NODE_OPTIONS.
func nodeQuote(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(path) + `"`
}

// writeShims brings the shims up to date, without ever showing half of one to
// an app that is starting.
func (a *Authority) writeShims() error {
	for _, name := range []string{nodeShim, pythonShim} {
		shim, _ := shims.ReadFile("shims/" + name) // embedded
		path := filepath.Join(a.dir, name)
		if current, _ := os.ReadFile(path); bytes.Equal(current, shim) {
			continue
		}
		draft := path + "." + rand.Text()
		err := os.WriteFile(draft, shim, 0o600)
		if err == nil {
			err = os.Rename(draft, path)
		}
		if err != nil {
			return fmt.Errorf("write the start-up shims: %w", err)
		}
	}
	return nil
}
