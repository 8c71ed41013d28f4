-- +goose Up

-- The shop's checkout inserts an order once it has created the payment intent.
-- Amounts are in minor units, as Stripe gives them.
CREATE TABLE orders (
    id                text PRIMARY KEY,
    payment_intent_id text NOT NULL UNIQUE,
    email             text NOT NULL,
    amount            bigint NOT NULL,
    currency          text NOT NULL,
    created_at        timestamptz NOT NULL DEFAULT now(),
    payment           text NOT NULL DEFAULT 'pending',
    payment_at        timestamptz,
    paid_amount       bigint NOT NULL DEFAULT 0,
    refunded_amount   bigint NOT NULL DEFAULT 0,
    disputed          boolean NOT NULL DEFAULT false,
    needs_review      text,
    -- Refunds and disputes never change `payment`, so an order becomes paid
    -- once, even when a failed refund takes its status back to paid.
    status text GENERATED ALWAYS AS (CASE
        WHEN payment <> 'paid' THEN payment
        WHEN disputed THEN 'disputed'
        WHEN refunded_amount = 0 THEN 'paid'
        WHEN refunded_amount < paid_amount THEN 'partially_refunded'
        ELSE 'refunded'
    END) STORED
);

CREATE TABLE tickets (
    code     uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    order_id text NOT NULL REFERENCES orders
);
CREATE INDEX ON tickets (order_id);

CREATE TABLE bookings (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    message_id   text NOT NULL,
    customer     text NOT NULL,
    request      text NOT NULL,
    requested_at timestamptz NOT NULL
);
CREATE INDEX ON bookings (customer);

CREATE TABLE invoice_lines (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    booking_id bigint NOT NULL REFERENCES bookings,
    amount     bigint NOT NULL
);
CREATE INDEX ON invoice_lines (booking_id);

-- WhatsApp messages that we sent, under the id that the send call returned.
CREATE TABLE sent_messages (
    id         text PRIMARY KEY,
    recipient  text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    status     text NOT NULL DEFAULT 'accepted',
    status_at  timestamptz
);

-- What staff are told about a sent message: that it was read, or that it failed.
CREATE TABLE receipts (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    message_id text NOT NULL REFERENCES sent_messages,
    status     text NOT NULL
);
CREATE INDEX ON receipts (message_id);

-- +goose Down
DROP TABLE receipts, sent_messages, invoice_lines, bookings, tickets, orders;
