#!/bin/sh
# Makes the cluster on the first start, from POSTGRES_USER, POSTGRES_PASSWORD and POSTGRES_DB.
set -eu

if [ ! -f "$PGDATA/PG_VERSION" ]; then
  printf '%s\n' "$POSTGRES_PASSWORD" >/tmp/password
  initdb --username "$POSTGRES_USER" --pwfile /tmp/password --auth-local trust --auth-host scram-sha-256 --no-sync
  # As in the official image, a first server listens on its socket alone. Tests wait for the second.
  pg_ctl start --wait --options "-c listen_addresses=''"
  if [ "$POSTGRES_DB" != postgres ]; then
    createdb --username "$POSTGRES_USER" "$POSTGRES_DB"
  fi
  pg_ctl stop --wait
  echo "listen_addresses = '*'" >>"$PGDATA/postgresql.conf"
  echo 'host all all all scram-sha-256' >>"$PGDATA/pg_hba.conf"
fi
exec "$@"
