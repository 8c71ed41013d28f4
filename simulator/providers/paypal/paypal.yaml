# PayPal's events and API. The signature and its verification are in Go.
options:
  merchant_id: EXAMPLESHOP01
  # PayPal's two lists of events name a declined capture differently.
  declined_event: [PAYMENT.CAPTURE.DECLINED, PAYMENT.CAPTURE.DENIED]
account: merchant_id
sample_secret: 1EXAMPLEWEBHOOKID
amounts: major
times: rfc3339
ids:
  payment_id: <17 capitals> # the capture
  session_id: <17 capitals> # the order
  authorization_id: <17 capitals>
  refund_id: <17 capitals>
  dispute_id: PP-D-<12 digits>
  event_id: WH-<32 capitals>

states:
  pending: {order_status: CREATED}
  authorized: {intent: AUTHORIZE, authorization_status: CREATED, payments: {authorizations: [{{authorization}}]}}
  canceled: {intent: AUTHORIZE, authorization_status: VOIDED, order_status: VOIDED, payments: {authorizations: [{{authorization}}]}}
  processing: &attempted {capture_status: PENDING, capture_value: "{{amount}}", payments: {captures: [{{capture}}], "refunds?": {{refunds}}}}
  failed: {<<: *attempted, capture_status: DECLINED}
  paid: &paid {<<: *attempted, capture_status: COMPLETED, capture_value: "{{captured}}", authorization_status: CAPTURED}
  partially_refunded: {<<: *paid, capture_status: PARTIALLY_REFUNDED}
  refunded: {<<: *paid, capture_status: REFUNDED}
  disputed: *paid
final: failed

objects:
  intent: CAPTURE
  order_status: COMPLETED
  money: {currency_code: {{currency}}, value: "{{amount}}"}
  payee: {merchant_id: "{{merchant_id}}"}
  related: {related_ids: {order_id: {{session_id}}}}
  order_url: "{{api_url}}/v2/checkout/orders/{{session_id}}"
  capture_url: "{{api_url}}/v2/payments/captures/{{payment_id}}"
  authorization:
    id: {{authorization_id}}
    status: {{authorization_status}}
    amount: {{money}}
    custom_id?: {{order}}
    invoice_id?: {{order}}
    payee: {{payee}}
    supplementary_data: {{related}}
    create_time: {{created_at}}
    update_time: {{updated_at}}
    links: [{href: {{order_url}}, rel: up, method: GET}]
  capture:
    id: {{payment_id}}
    status: {{capture_status}}
    amount: {currency_code: {{currency}}, value: {{capture_value}}}
    final_capture: true
    custom_id?: {{order}}
    invoice_id?: {{order}}
    payee: {{payee}}
    supplementary_data: {{related}}
    create_time: {{created_at}}
    update_time: {{updated_at}}
    links: [{href: {{capture_url}}, rel: self, method: GET}, {href: {{order_url}}, rel: up, method: GET}]
  refund:
    id: {{refund_id}}
    status: COMPLETED
    amount: &refund_money {currency_code: {{currency}}, value: "{{refund_amount}}"}
    custom_id?: {{order}}
    invoice_id?: {{order}}
    seller_payable_breakdown:
      gross_amount: *refund_money
      total_refunded_amount: {currency_code: {{currency}}, value: "{{refunded}}"}
    create_time: {{refunded_at}}
    update_time: {{refunded_at}}
    links:
      - {href: "{{api_url}}/v2/payments/refunds/{{refund_id}}", rel: self, method: GET}
      - {href: {{capture_url}}, rel: up, method: GET}
  dispute:
    dispute_id: {{dispute_id}}
    status: OPEN
    reason: UNAUTHORISED
    dispute_life_cycle_stage: CHARGEBACK
    dispute_amount: {currency_code: {{currency}}, value: "{{remaining}}"}
    disputed_transactions: [{seller_transaction_id: {{payment_id}}, "custom?": {{order}}, "invoice_number?": {{order}}}]
    create_time: {{updated_at}}
    update_time: {{updated_at}}
  purchase_unit:
    reference_id: default
    amount: {{money}}
    custom_id?: {{order}}
    invoice_id?: {{order}}
    payee: {{payee}}
    payments?: {{payments}}
  checkout_order:
    id: {{session_id}}
    intent: {{intent}}
    status: {{order_status}}
    purchase_units: [{{purchase_unit}}]
    payer: {"email_address?": {{email}}}
    create_time: {{created_at}}
    update_time: {{updated_at}}
  resource_type: capture
  resource: {{capture}}
payload_on: [authorization, capture, refund, purchase_unit]

changes:
  pay: PAYMENT.CAPTURE.COMPLETED
  authorize:
    type: PAYMENT.AUTHORIZATION.CREATED
    with: &authorization {resource_type: authorization, resource: {{authorization}}}
  capture: PAYMENT.CAPTURE.COMPLETED
  initiate: PAYMENT.CAPTURE.PENDING
  decline: {{declined_event}}
  cancel from authorized: {type: PAYMENT.AUTHORIZATION.VOIDED, with: *authorization}
  refund: {type: PAYMENT.CAPTURE.REFUNDED, with: {resource_type: refund, resource: {{refund}}}}
  dispute: {type: CUSTOMER.DISPUTE.CREATED, with: {resource_type: dispute, resource: {{dispute}}}}
cannot:
  fail_refund: that a completed refund can still fail is unconfirmed
unrelated:
  type: CATALOG.PRODUCT.CREATED
  with: {resource_type: product, resource: {id: PROD-EXAMPLE, name: Example}}
malformed: {type: PAYMENT.CAPTURE.COMPLETED, with: {resource: {id: {{payment_id}}}}}

body:
  id: {{event_id}}
  event_version: "1.0"
  create_time: {{updated_at.rfc3339_ms}}
  resource_type: {{resource_type}}
  resource_version: "2.0"
  event_type: {{type}}
  summary: "{{type}} for {{amount}} {{currency}}"
  resource: {{resource}}

api:
  hosts: [api-m.paypal.com, api-m.sandbox.paypal.com, api.paypal.com, api.sandbox.paypal.com]
  not_found:
    reply: {name: RESOURCE_NOT_FOUND, message: The specified resource does not exist., details: [{issue: INVALID_RESOURCE_ID}]}
  endpoints:
    POST /v1/oauth2/token:
      reply: {access_token: simulated, token_type: Bearer, expires_in: 32400, app_id: APP-EXAMPLE}
    GET /v2/checkout/orders/{session_id}: {get: checkout_order}
    GET /v2/payments/authorizations/{authorization_id}:
      get: authorization
      states: [authorized, canceled, paid, partially_refunded, refunded, disputed]
    GET /v2/payments/captures/{payment_id}:
      get: capture
      states: [processing, failed, paid, partially_refunded, refunded, disputed]
    GET /v2/payments/refunds/{refund_id}: {get: refund}
    GET /v1/customer/disputes/{dispute_id}: {get: dispute, states: disputed}
    GET /v1/customer/disputes:
      list: dispute
      states: disputed
      where: {disputed_transaction_id: {{payment_id}}}
      reply: {items: {{items}}}
