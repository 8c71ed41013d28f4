package stripe

import (
	"hash/fnv"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/brianvoe/gofakeit/v7/data"

	"github.com/hookvet/hookvet/simulator"
)

// A person is the made-up payer behind a subject.
type person struct {
	name, email, phone string
	address            object
	card               card
	// luck varies whatever else needs no particular value.
	luck int
}

type card struct {
	brand, last4, funding string
	expMonth, expYear     int
}

// testCards are cards from Stripe's list for testing, which belong to nobody.
var testCards = []card{
	{brand: "visa", last4: "4242", funding: "credit"},
	{brand: "visa", last4: "5556", funding: "debit"},
	{brand: "mastercard", last4: "4444", funding: "credit"},
	{brand: "amex", last4: "0005", funding: "credit"},
}

// inventPerson draws from gofakeit's word lists directly, which costs far less than a Faker.
func inventPerson(s *simulator.Subject, sparse bool) person {
	hash := fnv.New64a()
	hash.Write([]byte(s.Key))
	dice := rand.NewPCG(hash.Sum64(), 0)
	roll := func(n int) int { return int(dice.Uint64() >> 33 % uint64(n)) }
	pick := func(words []string) string { return words[roll(len(words))] }

	p := person{name: s.Name, email: s.Email, phone: "+" + s.Phone, card: testCards[roll(len(testCards))], luck: roll(1_000_000)}
	p.card.expMonth, p.card.expYear = 1+roll(12), s.CreatedAt.Year()+1+roll(4)
	if s.Stranger {
		// The subject's own address holds its order.
		p.email = strings.ToLower(s.Token(shortToken, "email")) + "@example.com"
	}
	street := strconv.Itoa(1+roll(9999)) + " " + pick(data.Person["last"]) + " Street"
	p.address = object{
		{"city", nullUnless(!sparse, pick(data.Address["city"]))}, {"country", "US"},
		{"line1", nullUnless(!sparse, street)}, {"line2", nil},
		{"postal_code", nullUnless(!sparse, strconv.Itoa(10000+roll(89999)))},
		{"state", nullUnless(!sparse, pick(data.Address["state_abr"]))},
	}
	return p
}

func (w *world) billingDetails() object {
	return object{
		{"address", w.person.address}, {"email", w.optional(w.customer.Email)},
		{"name", w.optional(orNull(w.customer.Name))}, {"phone", w.optional(w.person.phone)}, {"tax_id", nil},
	}
}
