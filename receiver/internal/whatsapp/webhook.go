// Package whatsapp is a receiver's side of the WhatsApp Cloud API: the webhook's
// signature, handshake and envelope, and a client that sends text messages.
package whatsapp

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/http"
)

// SignatureHeader names the header that carries a delivery's signature.
const SignatureHeader = "X-Hub-Signature-256"

// ValidSignature reports whether header signs exactly these bytes. An empty
// secret accepts nothing, because anyone can sign with it.
func ValidSignature(body []byte, header, appSecret string) bool {
	mac := hmac.New(sha256.New, []byte(appSecret))
	mac.Write(body)
	want := "sha256=" + hex.EncodeToString(mac.Sum(nil))
	return appSecret != "" && hmac.Equal([]byte(header), []byte(want))
}

// Handshake answers Meta's verification request: it echoes the challenge for
// the right token and refuses anything else. An empty token accepts nothing.
func Handshake(verifyToken string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		rightToken := verifyToken != "" && hmac.Equal([]byte(query.Get("hub.verify_token")), []byte(verifyToken))
		if query.Get("hub.mode") != "subscribe" || !rightToken {
			http.Error(w, "wrong verify token", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		_, _ = io.WriteString(w, query.Get("hub.challenge"))
	}
}
