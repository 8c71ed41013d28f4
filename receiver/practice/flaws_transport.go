package practice

import (
	"context"
	"io"
	"net/http"
)

var transportFlaws = []Entry{
	{
		Name: "body-limit-too-small", Rule: acceptsGenuine,
		About:   "Caps bodies at 64 KB, which an event with many lines or much metadata exceeds.",
		Fix:     "Allow a few megabytes on the webhook's route.",
		replace: func(*app) stages { return stages{admit: limitBody(64 << 10)} },
	},
	{
		Name: "blocked-before-handler", Verdict: verdictUndecided,
		About:   "The site's CSRF middleware covers the webhook too, and answers 403 to every delivery.",
		Fix:     "Exempt the webhook's route from CSRF, login and redirect middleware. Its signature protects it.",
		replace: func(*app) stages { return stages{admit: requireCSRFToken} },
	},
	{
		Name: "list-not-paged", Rule: reconciles,
		About:   "The sweep reads the first page of undelivered events and ignores `has_more`.",
		Fix:     "Follow `has_more` to the end, or use the SDK's automatic paging.",
		replace: func(a *app) stages { return stages{sweep: a.replayFirstPage} },
	},
	{
		Name: "no-reconciliation", Rule: reconciles, Verdict: verdictWarn,
		About: "Relies on delivery alone, so a payment whose events never arrive is never fulfilled.",
		Fix:   "List undelivered events or recent payments on a timer, and feed them through the webhook's code.",
		replace: func(*app) stages {
			return stages{sweep: func(context.Context) error { return refusal{http.StatusNotFound, http.ErrNotSupported} }}
		},
		team: team{NoSweep: true},
	},
	{
		Name: "handshake-accepts-any-token", Flow: flowInbound, Rule: handshake,
		About:   "Echoes Meta's challenge without comparing the verify token.",
		Fix:     "Echo `hub.challenge` only when `hub.verify_token` is yours.",
		replace: func(*app) stages { return stages{admit: echoAnyChallenge} },
	},
}

func requireCSRFToken(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		cookie, err := r.Cookie("csrf_token")
		if r.Method == http.MethodPost && (err != nil || cookie.Value != r.Header.Get("X-Csrf-Token")) {
			http.Error(w, "CSRF token missing or incorrect", http.StatusForbidden)
			return
		}
		limitBody(maxBodyBytes)(next).ServeHTTP(w, r)
	})
}

func (a *app) replayFirstPage(ctx context.Context) error {
	list := a.undelivered(ctx)
	if err := list.Err(); err != nil {
		return err
	}
	return a.replay(ctx, list.Data())
}

func echoAnyChallenge(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			limitBody(maxBodyBytes)(next).ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = io.WriteString(w, r.URL.Query().Get("hub.challenge"))
	})
}
