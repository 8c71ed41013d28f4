package receiver

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

func openPool(ctx context.Context, url string, size int32) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("RECEIVER_POSTGRES_URL: %w", err)
	}
	config.MaxConns = size
	config.ConnConfig.ConnectTimeout = connectTimeout
	// A replica that vanishes without closing its sockets must not hold its claims for long.
	config.ConnConfig.RuntimeParams["idle_in_transaction_session_timeout"] = strconv.FormatInt(2*attemptTimeout.Milliseconds(), 10)
	return pgxpool.NewWithConfig(ctx, config)
}

// migrate brings the schema up to date. Replicas that start together take turns.
// It is safe to repeat, since each migration commits with its version.
func (s *service) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, stdlib.OpenDBFromPool(s.db), files)
	if err != nil {
		return err
	}
	defer provider.Close()
	// goose's own lock polls once a second at best; this one wakes the next replica at once.
	return pgx.BeginFunc(ctx, s.db, func(turn pgx.Tx) error {
		if _, err := turn.Exec(ctx, `SET LOCAL idle_in_transaction_session_timeout = 0;
			SELECT pg_advisory_xact_lock(hashtext('receiver migrations'))`); err != nil {
			return err
		}
		_, err := provider.Up(ctx)
		return err
	})
}
