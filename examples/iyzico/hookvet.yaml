# A shop behind iyzico, which hookvet knows only through the file beside this one.
# The shop has an endpoint that creates an order, and one that shows it.
provider: iyzico.yaml
options: {merchant_id: 3400001}
url: ${SHOP_URL}/webhook
secret: ${IYZICO_SECRET_KEY}

setup:
  - http: POST ${SHOP_URL}/orders
    json: {order: "{{order}}", amount: {{amount}}, currency: "{{currency}}"}
effects:
  ticket:
    when: paid
    http: GET ${SHOP_URL}/orders/{{order}}
    jq: .effects
state:
  http: GET ${SHOP_URL}/orders/{{order}}
  jq: .state
  values: {pending: pending, paid: paid, failed: failed}
timing: {settle: 1s}
