package practice

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/hookvet/hookvet/receiver/internal/whatsapp"
)

// maxBodyBytes leaves room above WhatsApp's limit of 3 MB.
const maxBodyBytes = 4 << 20

// refusal is an error that knows its HTTP status. Any other error is a 500.
type refusal struct {
	status int
	error
}

func (a *app) routes() http.Handler {
	endpoint := http.NewServeMux()
	endpoint.Handle("POST /webhook", a.answer(a.webhook))
	endpoint.Handle("GET /webhook", whatsapp.Handshake(a.settings.verifyToken))

	mux := http.NewServeMux()
	mux.Handle("/webhook", a.stages.admit(endpoint))
	mux.Handle("POST /orders/{id}/checkout", a.answer(a.checkout))
	mux.Handle("POST /orders/{id}/notify", a.answer(a.notify))
	mux.Handle("GET /orders/{id}/return", a.answer(a.returnPage))
	mux.Handle("POST /orders/{id}/ship", a.answer(a.ship))
	mux.Handle("POST /orders/{id}/refund", a.answer(a.refund))
	mux.Handle("POST /admin/reconcile", a.answer(func(ctx context.Context, _ *http.Request) error { return a.stages.sweep(ctx) }))
	mux.HandleFunc("POST /admin/database/cut", func(http.ResponseWriter, *http.Request) { a.store.SetDown(true) })
	mux.HandleFunc("POST /admin/database/restore", func(http.ResponseWriter, *http.Request) { a.store.SetDown(false) })
	mux.HandleFunc("GET /ready", func(http.ResponseWriter, *http.Request) {})
	return mux
}

// answer does what a web framework does: it finishes a request whose client has
// gone, and turns an error or a panic into a status and a line in the log.
func (a *app) answer(handle func(context.Context, *http.Request) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		err := recovered(func() error { return handle(context.WithoutCancel(r.Context()), r) })
		if err == nil {
			w.WriteHeader(http.StatusOK)
			return
		}
		status := http.StatusInternalServerError
		if refused, ok := errors.AsType[refusal](err); ok {
			status = refused.status
		}
		a.log.Warn("refused", "path", r.URL.Path, "status", status, "error", err)
		w.WriteHeader(status)
	})
}

func recovered(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return work()
}

func (a *app) webhook(ctx context.Context, r *http.Request) error {
	body, err := io.ReadAll(r.Body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return refusal{http.StatusRequestEntityTooLarge, err}
	}
	if err != nil {
		return refusal{http.StatusBadRequest, err}
	}
	return a.receive(ctx, r.Header, body)
}

func limitBody(bytes int64) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler { return http.MaxBytesHandler(next, bytes) }
}
