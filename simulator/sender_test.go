package simulator_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hookvet/hookvet/simulator"
)

var webhook = simulator.Request{Body: []byte(`{"id":"evt_1"}`)}

func serve(t *testing.T, handler http.HandlerFunc) *url.URL {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	endpoint, _ := url.Parse(server.URL + "/hook")
	return endpoint
}

func newSender(traits simulator.Traits) *simulator.Sender {
	return &simulator.Sender{Traits: traits, Dialer: new(net.Dialer), Timeout: time.Minute}
}

func send(t *testing.T, sender *simulator.Sender, endpoint *url.URL) simulator.Reply {
	t.Helper()
	shot := sender.Prepare(t.Context(), endpoint, webhook)
	shot.Fire()
	return shot.Await(t.Context(), nil)
}

func TestEachProviderHasItsOwnIdeaOfSuccess(t *testing.T) {
	endpoint := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, "/hook", http.StatusPermanentRedirect)
			return
		}
		w.WriteHeader(http.StatusAccepted)
		_, _ = io.Copy(w, r.Body)
	})
	moved, _ := endpoint.Parse("/moved")
	for name, c := range map[string]struct {
		traits   simulator.Traits
		endpoint *url.URL
		acked    bool
	}{
		"any 2xx":                 {simulator.Traits{}, endpoint, true},
		"200 only":                {simulator.Traits{AckStatuses: []int{200}}, endpoint, false},
		"a body that is missing":  {simulator.Traits{AckBody: "[accepted]"}, endpoint, false},
		"a redirect":              {simulator.Traits{}, moved, false},
		"a redirect and its body": {simulator.Traits{FollowsRedirects: true, AckBody: "evt_1"}, moved, true},
	} {
		if reply := send(t, newSender(c.traits), c.endpoint); reply.Acked != c.acked || reply.Err != nil {
			t.Errorf("%s: %+v, want acked = %t", name, reply, c.acked)
		}
	}
}

func TestConnectionsAreReusedOnlyOnRequest(t *testing.T) {
	for keepAlive, want := range map[bool]int{false: 3, true: 1} {
		peers := map[string]bool{}
		endpoint := serve(t, func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.RemoteAddr) })
		sender := newSender(simulator.Traits{})
		sender.KeepAlive = keepAlive
		for range 3 {
			peers[string(send(t, sender, endpoint).Body)] = true
		}
		if sender.CloseIdle(); len(peers) != want {
			t.Errorf("KeepAlive = %t used %d connections, want %d", keepAlive, len(peers), want)
		}
	}
}

func TestAVolleyHoldsBackEveryLastByte(t *testing.T) {
	const copies = 8
	var begun, ended sync.WaitGroup
	var complete atomic.Int64
	begun.Add(copies)
	ended.Add(copies)
	endpoint := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.CopyN(io.Discard, r.Body, int64(len(webhook.Body)-1))
		begun.Done()
		if rest, _ := io.ReadAll(r.Body); string(rest) == "}" {
			complete.Add(1)
		}
	})
	sender := newSender(simulator.Traits{})
	volley := simulator.Arm(t.Context(), copies,
		func(int) *simulator.Shot { return sender.Prepare(t.Context(), endpoint, webhook) },
		func(_ int, shot *simulator.Shot) {
			defer ended.Done()
			shot.Await(t.Context(), nil)
		})
	begun.Wait()
	if n := complete.Load(); n != 0 {
		t.Errorf("%d requests were complete before the release", n)
	}
	volley.Release()
	ended.Wait()
	if n := complete.Load(); n != copies {
		t.Errorf("%d requests were complete after the release, want %d", n, copies)
	}
}

func TestARequestArrivesAsItWasMeant(t *testing.T) {
	arrived := make(chan *http.Request, 1)
	endpoint := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(w, r.Body)
		arrived <- r
	})
	endpoint.User, endpoint.Path, endpoint.RawQuery = url.UserPassword("shop", "pa ss"), "/a hook", "tenant=1"
	sender := newSender(simulator.Traits{})
	sender.Header = http.Header{"Host": {"shop.example"}, "Content-Type": {"text/plain"}, "Content-Length": {"1"}}
	shot := sender.Prepare(t.Context(), endpoint, simulator.Request{
		Query: url.Values{"id": {"a&b"}}, Body: webhook.Body,
		Header: http.Header{"Content-Type": {"application/json"}, "Note": {"one\r\nSmuggled: two"}},
	})
	shot.Fire()
	if reply := shot.Await(t.Context(), nil); string(reply.Body) != string(webhook.Body) {
		t.Fatalf("the reply is %+v", reply)
	}
	r := <-arrived
	user, password, _ := r.BasicAuth()
	got := fmt.Sprintln(r.Method, r.RequestURI, r.Host, user, password, r.Header["Content-Type"], r.Header["Smuggled"], r.UserAgent(), r.Close)
	if want := "POST /a%20hook?tenant=1&id=a%26b shop.example shop pa ss [text/plain] [] hookvet true\n"; got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}
