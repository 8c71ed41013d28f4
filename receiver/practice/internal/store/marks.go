package store

import "time"

// Mark sets a marker on an order, and reports whether this call set it.
func (s *Store) Mark(orderID, key string) (bool, error) {
	return s.write("INSERT INTO marks VALUES (?, ?, unixepoch()) ON CONFLICT DO NOTHING", orderID, key)
}

// Marked reports whether the marker is set.
func (s *Store) Marked(orderID, key string) (bool, error) {
	found, err := read(s, func(one *int) []any { return []any{one} }, "SELECT 1 FROM marks WHERE order_id = ? AND key = ?", orderID, key)
	return len(found) > 0, err
}

// Unmark removes a marker.
func (s *Store) Unmark(orderID, key string) error {
	_, err := s.write("DELETE FROM marks WHERE order_id = ? AND key = ?", orderID, key)
	return err
}

// ExpireMarks removes the order's markers that are older than age.
func (s *Store) ExpireMarks(orderID string, age time.Duration) error {
	_, err := s.write("DELETE FROM marks WHERE order_id = ? AND marked_at < ?", orderID, time.Now().Add(-age).Unix())
	return err
}
