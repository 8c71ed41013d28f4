package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestDoctorNamesOnlyTheStepThatIsLeftToReachTheSimulator(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ listen, advice string }{
		"nothing set": {"", `set listen.proxy and start it with "hookvet env"`},
		"a proxy":     {"listen: {proxy: 127.0.0.1:0}", `api.stripe.com, start it with "hookvet env"`},
		"an API":      {"listen: {api: 127.0.0.1:0}", "api.stripe.com, point its base URL at listen.api"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := NewWithT(t)
			idle := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, 0) }))
			defer idle.Close()
			path := filepath.Join(t.TempDir(), "hookvet.yaml")
			g.Expect(os.WriteFile(path, []byte(`provider: stripe
url: `+idle.URL+`
secret: whsec_test
effects: {ticket: {when: paid, http: "GET `+idle.URL+`/tickets/{{order}}"}}
timing: {settle: 100ms, recover: 200ms}
`+c.listen), 0o600)).To(Succeed())
			output, err := hookvet("doctor", "-c", path)
			g.Expect(err).To(HaveOccurred())
			g.Expect(strings.Join(strings.Fields(output), " ")).To(ContainSubstring(c.advice))
		})
	}
}
