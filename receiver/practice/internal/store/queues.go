package store

// Job is a row of the inbox or the outbox that is still to be done.
type Job struct {
	ID   int64
	Body []byte
}

func (j *Job) fields() []any { return []any{&j.ID, &j.Body} }

// Receive stores news in the inbox. It is not fresh if the key is there already.
func (s *Store) Receive(key string, body []byte) (job Job, fresh bool, err error) {
	err = s.use(func() error {
		result, err := s.exec("INSERT INTO inbox (key, body) VALUES (?, ?) ON CONFLICT DO NOTHING", key, body)
		job, fresh = Job{ID: result.rowID, Body: body}, result.changed
		return err
	})
	return job, fresh, err
}

// Unhandled returns the inbox rows that are not handled yet, oldest first.
func (s *Store) Unhandled() ([]Job, error) {
	return read(s, (*Job).fields, "SELECT id, body FROM inbox WHERE body IS NOT NULL ORDER BY id")
}

// Handled closes an inbox row. Its key stays, to recognise later copies.
func (s *Store) Handled(job Job) error {
	_, err := s.write("UPDATE inbox SET body = NULL WHERE id = ?", job.ID)
	return err
}

// Unsent returns the outbox, oldest first.
func (s *Store) Unsent() ([]Job, error) {
	return read(s, (*Job).fields, "SELECT id, body FROM outbox ORDER BY id")
}

// Sent removes an outbox row. Its id is never used again.
func (s *Store) Sent(job Job) error {
	_, err := s.write("DELETE FROM outbox WHERE id = ?", job.ID)
	return err
}
