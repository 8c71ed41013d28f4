package mailer

import (
	"context"
	"io"
	"mime"
	"mime/quotedprintable"
	"net"
	"net/mail"
	"strings"
	"testing"
)

func TestTextStaysText(t *testing.T) {
	m := Message{ID: "1\r\nBcc: b@example.com", Subject: "café\r\nBcc: b@example.com", Body: "a=b 😮"}
	parsed, err := mail.ReadMessage(strings.NewReader(Sender{From: "shop@example.com"}.render(m, &mail.Address{Address: "a@example.com"})))
	if err != nil {
		t.Fatal(err)
	}
	subject, _ := new(mime.WordDecoder).DecodeHeader(parsed.Header.Get("Subject"))
	body, _ := io.ReadAll(quotedprintable.NewReader(parsed.Body))
	if subject != m.Subject || string(body) != m.Body || parsed.Header.Get("Bcc") != "" {
		t.Errorf("got headers %v and body %q", parsed.Header, body)
	}
}

func TestSendGivesUpOnASilentRelay(t *testing.T) {
	relay, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer relay.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		conn, err := relay.Accept()
		cancel()
		if err == nil {
			_, _ = io.Copy(io.Discard, conn)
		}
	}()
	if (Sender{Addr: relay.Addr().String()}).Send(ctx, Message{To: "a@example.com"}) == nil {
		t.Error("the mail counts as sent")
	}
}
