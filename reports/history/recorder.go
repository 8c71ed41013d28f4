package history

import (
	"bufio"
	"encoding/json"
	"io"
	"sync"
	"time"
)

// A Recorder stamps, redacts, keeps and writes records. It is safe for concurrent use.
type Recorder struct {
	*Redactor

	mu      sync.Mutex
	start   time.Time
	history *History
	early   []*Record
	out     *bufio.Writer
	encoder *json.Encoder
	err     error
	// written counts the records that have been encoded, which is all unless the recorder withholds them.
	written   int
	withholds bool
}

// NewRecorder returns a recorder that writes JSON Lines to w.
func NewRecorder(w io.Writer, redactor *Redactor) *Recorder {
	out := bufio.NewWriterSize(w, 64<<10)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return &Recorder{Redactor: redactor, start: time.Now(), history: New(), out: out, encoder: encoder}
}

// Begin opens the history. Records added earlier, such as the app's first log lines, follow it.
func (r *Recorder) Begin(run *Run) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, record := range append([]*Record{{Run: run}}, r.early...) {
		// Secrets may have come to light since an early record was added.
		r.redact(record)
		r.append(record)
	}
	r.early = nil
}

// Add appends a record, which the caller must not change afterwards.
func (r *Recorder) Add(record *Record) {
	r.redact(record)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.history.Run == nil && record.Run == nil {
		r.early = append(r.early, record)
	} else if r.history.End == nil {
		r.append(record)
	}
}

func (r *Recorder) append(record *Record) {
	// Order and time are taken under one lock, so that they cannot disagree,
	// and time is monotonic, so that a clock adjustment cannot either.
	record.Seq = len(r.history.Records) + 1
	record.At = r.start.Add(time.Since(r.start)).UTC()
	r.history.add(record)
	if r.withholds && record.End == nil {
		return
	}
	for ; r.err == nil && r.written < len(r.history.Records); r.written++ {
		r.err = r.encoder.Encode(r.history.Records[r.written])
	}
	// A run that is killed keeps every play it finished.
	if r.err == nil && (record.Run != nil || record.Finish != nil || record.End != nil) {
		r.err = r.out.Flush()
	}
}

// View calls f with the history so far, which f must not keep. Recording waits meanwhile.
func (r *Recorder) View(f func(*History)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f(r.history)
}

// Close ends the history and returns it, with the first error met in writing it.
func (r *Recorder) Close(end End) (*History, error) {
	r.Add(&Record{End: &end})
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.history, r.err
}
