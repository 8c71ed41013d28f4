package practice

import "sync"

// locks is one mutex for each key in use. The zero value is ready.
type locks struct {
	mu    sync.Mutex
	byKey map[string]*keyLock
}

type keyLock struct {
	sync.Mutex
	users int // the holder and those waiting
}

// lock waits for the key.
func (l *locks) lock(key string) (unlock func()) {
	unlock, _ = l.acquire(key, true)
	return unlock
}

// tryLock takes the key unless somebody has it.
func (l *locks) tryLock(key string) (unlock func(), ok bool) { return l.acquire(key, false) }

func (l *locks) acquire(key string, wait bool) (unlock func(), ok bool) {
	l.mu.Lock()
	entry, inUse := l.byKey[key]
	if inUse && !wait {
		l.mu.Unlock()
		return nil, false
	}
	if !inUse {
		if l.byKey == nil {
			l.byKey = map[string]*keyLock{}
		}
		entry = &keyLock{}
		l.byKey[key] = entry
	}
	entry.users++
	l.mu.Unlock()

	entry.Lock()
	return func() {
		entry.Unlock()
		l.mu.Lock()
		defer l.mu.Unlock()
		if entry.users--; entry.users == 0 {
			delete(l.byKey, key)
		}
	}, true
}
