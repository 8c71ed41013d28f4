package wire

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/hookvet/hookvet/simulator"
)

// A Shape is the form of one kind of id, written as pay_<14 letters> or <uuid>.
type Shape struct {
	Prefix   string
	Length   int
	Alphabet Alphabet
}

// An Alphabet is what the variable part of an id is made of.
type Alphabet string

// The alphabets. Letters and Capitals include the digits.
const (
	Letters  Alphabet = "letters"
	Capitals Alphabet = "capitals"
	Digits   Alphabet = "digits"
	Hex      Alphabet = "hex"
	UUID     Alphabet = "uuid"
)

// lengths holds each alphabet's least and greatest length. Shorter ids would
// collide in a load test, and more digits would overflow an integer.
var lengths = map[Alphabet][2]int{Letters: {14, 38}, Capitals: {12, 32}, Digits: {12, 18}, Hex: {12, 64}}

var shapeForm = regexp.MustCompile(`^([\w.-]{0,12})<(?:uuid|(\d{1,2}) (letters|capitals|digits|hex))>$`)

// UnmarshalText reads a shape.
func (s *Shape) UnmarshalText(text []byte) error {
	parts := shapeForm.FindStringSubmatch(string(text))
	if parts == nil {
		return errors.New("an id is a short prefix, then <uuid> or a length and letters, capitals, digits or hex: pay_<14 letters>")
	}
	if parts[3] == "" {
		*s = Shape{Prefix: parts[1], Alphabet: UUID}
		return nil
	}
	length, _ := strconv.Atoi(parts[2]) // The pattern admits digits only.
	*s = Shape{Prefix: parts[1], Length: length, Alphabet: Alphabet(parts[3])}
	if bounds := lengths[s.Alphabet]; length < bounds[0] || length > bounds[1] {
		return fmt.Errorf("an id of %s has from %d to %d of them", s.Alphabet, bounds[0], bounds[1])
	}
	return nil
}

// mark opens the ids whose alphabet cannot hold the ledger's own mark.
const mark = "77"

// Mint derives an id from a subject and a purpose.
func (s Shape) Mint(subject *simulator.Subject, purpose ...any) string {
	switch s.Alphabet {
	case Letters:
		return s.Prefix + subject.Token(s.Length, purpose...)
	case Digits:
		return s.Prefix + mark + subject.Digits(s.Length-len(mark), purpose...)
	}
	token := subject.Token(38, purpose...)
	if s.Alphabet == Capitals {
		return s.Prefix + mark + strings.ToUpper(token[len(token)-s.Length+len(mark):])
	}
	hex := fmt.Sprintf("%s%x", mark, sha256.Sum256([]byte(token)))
	if s.Alphabet == Hex {
		return s.Prefix + hex[:s.Length]
	}
	return fmt.Sprintf("%s%s-%s-4%s-8%s-%s", s.Prefix, hex[:8], hex[8:12], hex[13:16], hex[17:20], hex[20:32])
}

// Leftover reports whether an id of this shape was minted by an earlier run.
func (s Shape) Leftover(ledger *simulator.Ledger, id string) bool {
	_, err := ledger.Find(id)
	if s.Alphabet == Letters {
		return errors.Is(err, simulator.ErrLeftover)
	}
	const uuidLength = 36
	rest, marked := strings.CutPrefix(id, s.Prefix+mark)
	length := len(mark) + len(rest)
	return err != nil && marked && (length == s.Length || s.Alphabet == UUID && length == uuidLength)
}

// AttemptID derives the id of one attempt to deliver an event.
func AttemptID(shape Shape, event simulator.Event, sealing simulator.Sealing) string {
	return shape.Mint(&simulator.Subject{Key: "hv0000" + event.ID}, "attempt", sealing.Retry)
}

var notDigit = regexp.MustCompile(`\D`)

// PhoneDigits reduces a phone number, however it is written, to its digits.
func PhoneDigits(phone string) string { return notDigit.ReplaceAllString(phone, "") }
