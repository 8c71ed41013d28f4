// Package port finds loopback ports for servers that hookvet starts, kills and
// starts again.
package port

import (
	"errors"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
)

// The range lies below the one that systems use for outgoing connections, so
// that none of those takes a port while its server is down.
const (
	lowest = 20000
	count  = 10000
)

// claims keeps the socket of each claim from being collected, which would close it.
var claims sync.Map

// Free returns a port on which nothing listens, and which no hookvet that still runs on this machine has been given.
func Free() (int, error) {
	for range 100 {
		port := lowest + rand.IntN(count)
		if !claim(port) {
			continue
		}
		if listener, err := net.Listen("tcp", Loopback(port)); err == nil {
			return port, listener.Close()
		}
	}
	return 0, errors.New("found no free loopback port")
}

// claim keeps a port from other runs, also while its server has yet to start or has been killed. The claim is a
// UDP socket, which the system frees however this process ends. Its number lies below the range, since a server
// may want its own number for UDP too.
func claim(port int) bool {
	socket, err := net.ListenPacket("udp", Loopback(port-count))
	if err == nil {
		claims.Store(port, socket)
	}
	return err == nil
}

// Loopback returns the port's address on the loopback interface.
func Loopback(port int) string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(port)) }
