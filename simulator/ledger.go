package simulator

import (
	"errors"
	"hash/maphash"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hookvet/hookvet/scenarios"
)

// A Ledger is the provider's truth about every subject. It is safe for concurrent use.
type Ledger struct {
	provider Provider
	traits   Traits
	people   *people

	mu sync.RWMutex
	// stories holds nil for a story that is on the shelf.
	stories []*Story
	shelf   shelf
	events  []EventRef
	// names leads from the telling part of each id and unique variable to its subject.
	names   map[digest]int32
	inSetup map[int]bool
	// acknowledged holds the ids of the events that the receiver has taken.
	acknowledged map[digest]bool
}

// A digest stands for an id in an index, in a third of its room. Among ten
// million ids, two share one in fewer than one run of 300,000.
type digest [2]uint32

var digestSeed = maphash.MakeSeed()

func digestOf(id string) digest {
	// In halves it needs no padding beside a small value.
	sum := maphash.String(digestSeed, id)
	return digest{uint32(sum), uint32(sum >> 32)}
}

// An EventRef finds an event again. Bodies are not kept, since rendering is repeatable.
type EventRef struct {
	ID, Type string
	At       time.Time
	// Story is the subject's id; Change, the index of the entry.
	Story, Change int
}

// NewLedger returns an empty ledger.
func NewLedger(provider Provider) *Ledger {
	traits := provider.Traits()
	return &Ledger{
		provider: provider, traits: traits, people: newPeople(traits.Currency),
		names: map[digest]int32{}, inSetup: map[int]bool{}, acknowledged: map[digest]bool{},
	}
}

// Invent makes up a subject that is not yet in the ledger. The seed fixes its name and amount.
func (l *Ledger) Invent(seed uint64) *Subject { return l.people.next(seed) }

// Open enters a subject, whose object exists at the provider from now on.
func (l *Ledger) Open(subject *Subject) *Story {
	story, ids := NewStory(l.traits.Subject, subject), l.idsOf(subject, 0)
	l.mu.Lock()
	defer l.mu.Unlock()
	story.ID = len(l.stories) + 1
	l.stories = append(l.stories, story)
	l.learn(story.ID, subject.Order, subject.Number, subject.Phone)
	l.learn(story.ID, ids...)
	return story
}

func (l *Ledger) idsOf(subject *Subject, object int) []string {
	return slices.Collect(maps.Values(l.provider.IDs(subject, object)))
}

// Enter makes a supposed story true, and returns it as the ledger has it.
func (l *Ledger) Enter(supposed *Story) *Story {
	if known, err := l.Find(supposed.Subject.Order); err == nil && known.Subject.Key == supposed.Subject.Key {
		return supposed
	}
	story := l.Open(supposed.Subject)
	for _, entry := range supposed.Entries {
		if next, _, err := l.Apply(story.ID, entry.Change, entry.At); err == nil {
			story = next
		}
	}
	return story
}

// Story returns the subject with the given id, as it stands.
func (l *Ledger) Story(id int) *Story {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.story(id)
}

// Stories returns every subject as it stands, in the order of opening.
func (l *Ledger) Stories() []*Story {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.clearShelf()
	return slices.Clone(l.stories)
}

// Events returns every event so far, in the order of making. The slice is read-only.
func (l *Ledger) Events() []EventRef {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.clearShelf()
	return slices.Clip(l.events)
}

// Event renders an event again.
func (l *Ledger) Event(ref EventRef) (Event, bool) {
	events, _ := l.provider.Render(l.Story(ref.Story).Upto(ref.Change+1), Style{})
	i := slices.IndexFunc(events, func(e Event) bool { return e.ID == ref.ID })
	if i < 0 {
		return Event{}, false
	}
	return events[i], true
}

// Acknowledge notes that the receiver has acknowledged an event.
func (l *Ledger) Acknowledge(eventID string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.acknowledged[digestOf(eventID)] = true
}

// Acknowledged reports whether the receiver has acknowledged an event.
func (l *Ledger) Acknowledged(eventID string) bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.acknowledged[digestOf(eventID)]
}

// Apply makes a change true at the given provider time, and returns its events.
func (l *Ledger) Apply(id int, change scenarios.Change, at time.Time) (*Story, []Event, error) {
	return l.apply(id, change, at, false)
}

// Grant makes true, now, a change that the receiver asked for through the API.
func (l *Ledger) Grant(id int, change scenarios.Change) (*Story, error) {
	story, _, err := l.apply(id, change, time.Now().Truncate(max(l.traits.Tick, time.Millisecond)), true)
	return story, err
}

func (l *Ledger) apply(id int, change scenarios.Change, at time.Time, byReceiver bool) (*Story, []Event, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	story := l.takeDown(id)
	if at.Before(story.UpdatedAt()) {
		at = story.UpdatedAt()
	}
	story, err := story.Suppose(change, at)
	if err != nil {
		return nil, nil, err
	}
	story.Entries[len(story.Entries)-1].ByReceiver = byReceiver
	events, err := l.provider.Render(story, Style{})
	if err != nil {
		return nil, nil, err
	}
	l.stories[id-1] = story
	l.learnChange(story, events)
	l.list(story, events)
	return story, events, nil
}

// learnChange indexes the ids that a story's last change brings.
func (l *Ledger) learnChange(story *Story, events []Event) {
	if object := story.Last().After.Index; object > 0 {
		l.learn(story.ID, l.idsOf(story.Subject, object)...)
	}
	for _, e := range events {
		l.learn(story.ID, e.ID)
		l.learn(story.ID, e.Names...)
	}
}

// list adds the events of a story's last change to those that Events returns.
func (l *Ledger) list(story *Story, events []Event) {
	for _, e := range events {
		l.events = append(l.events, EventRef{ID: e.ID, Type: e.Type, At: e.At, Story: story.ID, Change: len(story.Entries) - 1})
	}
}

// Amend edits a copy of the subject and puts it in force. Earlier events stay
// as they were. The subject is known by the given further ids from then on.
// edit runs under the ledger's lock, and must not call the ledger.
func (l *Ledger) Amend(id int, edit func(*Subject), names ...string) *Story {
	l.mu.Lock()
	defer l.mu.Unlock()
	story := *l.takeDown(id)
	story.Subject = story.Subject.clone()
	edit(story.Subject)
	if len(story.Entries) == 0 {
		story.Truth.Amount, story.Truth.Currency = story.Subject.Amount, story.Subject.Currency
	}
	l.stories[id-1] = &story
	l.learn(id, names...)
	return &story
}

// InSetup says whether the app is setting the subject up, and so may create its object.
func (l *Ledger) InSetup(id int, in bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if in {
		l.inSetup[id] = true
	} else {
		delete(l.inSetup, id)
	}
}

// Claim returns the subject that a request to create something is about: the
// one in setup that the decoded request names, or else a new stranger. The
// caller amends it with what the request says, and marks it Adopted once the
// flow's own object is made.
func (l *Ledger) Claim(request string) *Story {
	for _, id := range l.Named(request) {
		l.mu.RLock()
		story, inSetup := l.story(id), l.inSetup[id]
		l.mu.RUnlock()
		if inSetup && !story.Subject.Adopted {
			return story
		}
	}
	stranger := l.Invent(uint64(len(request)))
	stranger.Stranger = true
	return l.Open(stranger)
}

// Adopt gives a subject the object that the app created for it unrecognised,
// and that one of the ids saved by setup names. It reports whether there was one.
func (l *Ledger) Adopt(id int, saved string) bool {
	named := l.Named(saved)
	l.mu.Lock()
	defer l.mu.Unlock()
	own := l.story(id).Subject
	for _, other := range named {
		made := l.story(other)
		if own.Adopted || !made.Subject.Stranger || !made.Subject.Adopted || len(made.Entries) > 0 {
			continue
		}
		merged, blank := made.Subject.clone(), l.Invent(0)
		merged.Stranger, blank.Stranger = false, true
		merged.Order, merged.Number, merged.Email, merged.Phone = own.Order, own.Number, own.Email, own.Phone
		merged.CreatedAt = own.CreatedAt
		for at, subject := range map[int]*Subject{id: merged, other: blank} {
			l.stories[at-1] = NewStory(l.traits.Subject, subject)
			l.stories[at-1].ID = at
		}
		l.learn(id, l.idsOf(merged, 0)...)
		return true
	}
	return false
}

// ErrUnknown and ErrLeftover say why Find found nothing.
var (
	ErrUnknown = errors.New("no such object")
	// ErrLeftover marks an id from an earlier run. The API answers for it as
	// for a canceled object, so that it does not stall a receiver's sweep.
	ErrLeftover = errors.New("an object of an earlier run")
)

var minted = regexp.MustCompile(mark + `([A-Z2-7]{4})[0-9A-Za-z]{8}`)

// Find returns the subject that an id, order, number or phone belongs to. The
// caller checks that the subject really has an object of that kind and id.
func (l *Ledger) Find(id string) (*Story, error) {
	if named := l.Named(id); len(named) > 0 {
		return l.Story(named[0]), nil
	}
	if tag := minted.FindStringSubmatch(id); tag != nil && tag[1] != l.people.tag {
		return nil, ErrLeftover
	}
	return nil, ErrUnknown
}

// Named returns the subjects whose ids or unique variables occur in a text.
func (l *Ledger) Named(text string) []int {
	l.mu.RLock()
	defer l.mu.RUnlock()
	var ids []int
	for word := range strings.FieldsFuncSeq(text, notAlphanumeric) {
		if len(word) < shortestName {
			continue
		}
		if id, ok := l.names[digestOf(word)]; ok && !slices.Contains(ids, int(id)) {
			ids = append(ids, int(id))
		}
	}
	return ids
}

// shortestName keeps prefixes such as "pi" and "wamid" out of the index.
const shortestName = 9

// learn indexes each name by its longest word, which is the part that varies.
func (l *Ledger) learn(id int, names ...string) {
	for _, name := range names {
		longest := ""
		for word := range strings.FieldsFuncSeq(name, notAlphanumeric) {
			if len(word) >= len(longest) {
				longest = word
			}
		}
		if len(longest) >= shortestName {
			l.names[digestOf(longest)] = int32(id)
		}
	}
}

func notAlphanumeric(r rune) bool {
	return (r < '0' || r > '9') && (r < 'A' || r > 'Z') && (r < 'a' || r > 'z')
}
