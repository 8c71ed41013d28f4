package config

import (
	"context"
	"errors"
	"net/netip"
	"testing"
)

func TestGuardAtDialTime(t *testing.T) {
	for address, allowed := range map[string]bool{
		"127.0.0.1:80": true, "[::1]:80": true, "10.1.2.3:80": true, "172.31.0.1:80": true, "192.168.1.1:80": true,
		"[fd12::1]:80": true, "0.0.0.0:80": true, "[::ffff:10.0.0.1]:80": true,
		"203.0.113.7:80": false, "172.32.0.1:80": false, "169.254.0.9:80": false, "[fe80::1%eth0]:80": false,
		"[2001:db8::1]:80": false, "[::ffff:203.0.113.7]:80": false, "100.64.0.1:80": false,
	} {
		if err := (Guard{}).Dialer().Control("tcp", address, nil); allowed && err != nil || !allowed && !errors.Is(err, ErrRemote) {
			t.Errorf("%s: got %v", address, err)
		}
		if err := (Guard{AllowRemote: true}).Control("tcp", address, nil); err != nil {
			t.Errorf("%s with allow_remote: got %v", address, err)
		}
	}
}

func TestPublicNamesAreRefusedUpFront(t *testing.T) {
	private, public := netip.MustParseAddr("10.0.0.1"), netip.MustParseAddr("203.0.113.7")
	records := map[string][]netip.Addr{"inside.example.com": {private}, "mixed.example.com": {private, public}}
	lookup := func(_ context.Context, _, host string) ([]netip.Addr, error) {
		if records[host] == nil {
			return nil, errors.New("no such host")
		}
		return records[host], nil
	}
	for target, refused := range map[string]bool{
		"localhost": false, "app": false, "web.internal": false, "inside.example.com": false,
		"mixed.example.com": true, "gone.example.com": true, "shop.herokuapp.com": true,
		"mixed.example.com\nallow_remote: true": false, "203.0.113.7\nallow_remote: true": false,
	} {
		c, err := LintData("f.yaml", ".", []byte("provider: stripe\nurl: https://"+target))
		if err != nil {
			t.Fatal(err)
		}
		if err := c.checkTargetNames(t.Context(), lookup); errors.Is(err, ErrRemote) != refused {
			t.Errorf("%s: got %v", target, err)
		}
	}
}
