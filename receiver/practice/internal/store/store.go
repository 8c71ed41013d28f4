// Package store is the practice receiver's SQLite file: orders, what they
// earned, an inbox, an outbox and markers. A commit survives SIGKILL.
package store

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"sync/atomic"

	_ "modernc.org/sqlite" // the "sqlite" driver
)

//go:embed schema.sql
var schema string

// ErrDown is what every call returns during a simulated outage.
var ErrDown = errors.New("the database is unreachable")

// A write-ahead log that is never synced still outlives the process, which is
// the only crash the practice receiver meets.
const settings = "_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(OFF)"

// Store is safe for concurrent use.
type Store struct {
	db   *sql.DB
	down atomic.Bool

	// turn gives the one connection to one caller at a time. Queueing here is
	// far quicker than SQLite's own sleep-and-retry locking.
	turn       sync.Mutex
	statements map[string]*sql.Stmt
}

// Open opens the file at path, and creates it and its tables if need be.
func Open(ctx context.Context, path string) (*Store, error) {
	db, err := sql.Open("sqlite", "file:"+url.PathEscape(path)+"?"+settings)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	if _, err := db.ExecContext(ctx, schema); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), db.Close())
	}
	return &Store{db: db, statements: map[string]*sql.Stmt{}}, nil
}

// Close releases the file.
func (s *Store) Close() error { return s.db.Close() }

// SetDown begins or ends a simulated outage.
func (s *Store) SetDown(down bool) { s.down.Store(down) }

// use runs work with the connection to itself. Statements take microseconds and
// are never cancelled, so that a caller who hangs up cannot cut a transaction short.
func (s *Store) use(work func() error) error {
	if s.down.Load() {
		return ErrDown
	}
	s.turn.Lock()
	defer s.turn.Unlock()
	return work()
}

// transact is use, inside one transaction.
func (s *Store) transact(work func() error) error {
	return s.use(func() error {
		if _, err := s.exec("BEGIN IMMEDIATE"); err != nil {
			return err
		}
		err := work()
		if err == nil {
			_, err = s.exec("COMMIT")
		}
		if err != nil {
			_, _ = s.exec("ROLLBACK") // fails only if SQLite has rolled back already
		}
		return err
	})
}

func (s *Store) prepared(query string) (*sql.Stmt, error) {
	if statement, ok := s.statements[query]; ok {
		return statement, nil
	}
	statement, err := s.db.PrepareContext(context.Background(), query)
	if err == nil {
		s.statements[query] = statement
	}
	return statement, err
}

// written is what a statement did.
type written struct {
	changed bool
	rowID   int64
}

func (s *Store) exec(query string, args ...any) (written, error) {
	statement, err := s.prepared(query)
	if err != nil {
		return written{}, err
	}
	result, err := statement.ExecContext(context.Background(), args...)
	if err != nil {
		return written{}, err
	}
	rows, _ := result.RowsAffected() // the driver has both numbers at hand
	id, _ := result.LastInsertId()
	return written{changed: rows > 0, rowID: id}, nil
}

// write runs one statement by itself, and reports whether it changed a row.
func (s *Store) write(query string, args ...any) (changed bool, err error) {
	err = s.use(func() error {
		result, err := s.exec(query, args...)
		changed = result.changed
		return err
	})
	return changed, err
}

// read returns the rows of a query; fields says where a row's columns go.
func read[T any](s *Store, fields func(*T) []any, query string, args ...any) (all []T, err error) {
	err = s.use(func() error {
		statement, err := s.prepared(query)
		if err != nil {
			return err
		}
		rows, err := statement.QueryContext(context.Background(), args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			var row T
			if err := rows.Scan(fields(&row)...); err != nil {
				return err
			}
			all = append(all, row)
		}
		return rows.Err()
	})
	return all, err
}
