package wire

import (
	"crypto/hmac"
	"hash"
)

// HMAC returns the keyed digest of a message.
func HMAC(algorithm func() hash.Hash, key, message []byte) []byte {
	mac := hmac.New(algorithm, key)
	mac.Write(message)
	return mac.Sum(nil)
}
