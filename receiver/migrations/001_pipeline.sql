-- +goose Up

-- News from a provider, stored before it is acknowledged.
CREATE TABLE inbox (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    key         text NOT NULL,
    kind        text NOT NULL,
    body        bytea NOT NULL,
    state       text NOT NULL DEFAULT 'waiting' CHECK (state IN ('waiting', 'done', 'set_aside')),
    problem     text,
    received_at timestamptz NOT NULL DEFAULT now(),
    due_at      timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX inbox_due ON inbox (due_at) WHERE state = 'waiting';

-- The inbox key: "we have seen this news".
ALTER TABLE inbox ADD CONSTRAINT inbox_key UNIQUE (key);

-- Jobs committed with the change that earned them, until the broker has them.
CREATE TABLE outbox (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    message_id uuid NOT NULL DEFAULT gen_random_uuid(),
    topic      text NOT NULL,
    body       bytea NOT NULL
);

CREATE TABLE effects (
    subject text NOT NULL,
    kind    text NOT NULL,
    done_at timestamptz NOT NULL DEFAULT now()
);

-- The effect key: "we have done this work".
ALTER TABLE effects ADD CONSTRAINT effect_key UNIQUE (subject, kind);

-- One row: when the last complete sweep began.
CREATE TABLE reconciler (swept_at timestamptz NOT NULL);
INSERT INTO reconciler VALUES (now() - interval '3 days');

-- +goose Down
DROP TABLE reconciler, effects, outbox, inbox;
