provider: stripe
flow: checkout
url: http://127.0.0.1:{{port}}/webhooks/stripe
secret: whsec_example
options: {api_version: 2022-11-15}
events: [checkout.session.*, charge.refunded, charge.refund.updated]
database: sqlite:{{tmp}}/shop.db

# The shop's own checkout creates the session, at its own price, and hookvet adopts it.
setup:
  - http: POST http://127.0.0.1:{{port}}/checkout
    form: {email: "{{email}}"}
  - sql: SELECT id FROM orders WHERE email = {{email}}
    save: {row: .id}
effects:
  enrolment:
    when: paid
    sql: SELECT count(*) FROM enrolments WHERE order_id = {{row}}
state:
  sql: SELECT status FROM orders WHERE id = {{row}}
  values: {pending: open, paid: paid, partially_refunded: paid, refunded: refunded, canceled: expired}
facts:
  refunded_amount:
    sql: SELECT refunded FROM orders WHERE id = {{row}}
actions:
  browser_return:
    http: GET http://127.0.0.1:{{port}}/thanks/{{row}}
reconcile:
  http: POST http://127.0.0.1:{{port}}/admin/reconcile

app:
  run: [/usr/bin/python3, -m, flask, run, --port, "{{port}}"]
  env: {DATABASE: "{{tmp}}/shop.db", STRIPE_KEY: sk_test_example, STRIPE_WEBHOOK_SECRET: "{{secret}}"}
