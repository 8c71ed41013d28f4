provider: stripe
flow: payment_intent
url: http://127.0.0.1:{{port}}/webhooks/stripe
secret: whsec_example
database: sqlite:{{tmp}}/shop.db

setup:
  - sql: INSERT INTO orders (id, amount, currency, payment_id) VALUES ({{order}}, {{amount}}, {{currency}}, {{payment_id}})
effects:
  ticket:
    when: paid
    sql: SELECT count(*) FROM tickets WHERE order_id = {{order}}
state:
  sql: SELECT status FROM orders WHERE id = {{order}}
  values: {pending: NEW, authorized: HELD, paid: PAID, partially_refunded: PAID, refunded: REFUNDED, canceled: CANCELED}
reconcile:
  http: POST http://127.0.0.1:{{port}}/admin/reconcile

# Optional: hookvet starts the shop, so it can also kill it.
app:
  run: [node, server.js]
  env: {PORT: "{{port}}", DATABASE: "{{tmp}}/shop.db", STRIPE_KEY: sk_test_example, STRIPE_WEBHOOK_SECRET: "{{secret}}"}
