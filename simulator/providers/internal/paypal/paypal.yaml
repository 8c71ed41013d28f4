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
  reversal_id: <17 capitals>
  payer_id: <13 capitals>
  dispute_id: PP-D-<12 digits>
  event_id: WH-<32 capitals>

states:
  pending: {order_status: CREATED, order_error: ORDER_NOT_APPROVED}
  # The payer has approved the order, and nothing moves until the app captures it.
  authorized in checkout: {intent: CAPTURE, order_status: APPROVED, payments: null}
  canceled in checkout: {intent: CAPTURE, payments: null, order_error: ORDER_NOT_APPROVED}
  authorized: {intent: AUTHORIZE, authorization_status: CREATED, payments: {authorizations: [{{authorization}}]}}
  canceled: {intent: AUTHORIZE, authorization_status: VOIDED, order_status: VOIDED, payments: {authorizations: [{{authorization}}]}}
  processing: &attempted {capture_status: PENDING, capture_value: "{{amount}}", payments: {captures: [{{capture}}], "refunds?": {{refunds}}}}
  failed: {<<: *attempted, capture_status: DECLINED}
  paid: &paid {<<: *attempted, capture_status: COMPLETED, capture_value: "{{captured}}", authorization_status: CAPTURED}
  partially_refunded: {<<: *paid, capture_status: PARTIALLY_REFUNDED}
  refunded: {<<: *paid, capture_status: REFUNDED}
  disputed: *paid
  charged_back: {<<: *paid, capture_status: REFUNDED, dispute_status: RESOLVED, outcome: {outcome_code: RESOLVED_BUYER_FAVOUR, amount_refunded: {{dispute_money}}}}
  was_authorized in payment: {related_to_capture: {related_ids: {order_id: {{session_id}}, authorization_id: {{authorization_id}}}}}
  lost_in_part: {capture_status: PARTIALLY_REFUNDED}
  dispute_won: {dispute_status: RESOLVED, outcome: {outcome_code: RESOLVED_SELLER_FAVOUR}}
final: failed

objects:
  intent: CAPTURE
  custom: {{order}}
  invoice_reference: {{order}}
  unit_reference: default
  order_error: ORDER_ALREADY_CAPTURED
  dispute_status: OPEN
  dispute_money: {currency_code: {{currency}}, value: "{{dispute_amount}}"}
  protection: {status: ELIGIBLE, dispute_categories: [ITEM_NOT_RECEIVED, UNAUTHORIZED_TRANSACTION]}
  payer: {payer_id: {{payer_id}}, "email_address?": {{email}}, name: {given_name: {{name}}, surname: ""}}
  order_status: COMPLETED
  money: {currency_code: {{currency}}, value: "{{amount}}"}
  payee: {merchant_id: "{{merchant_id}}"}
  related: {related_ids: {order_id: {{session_id}}}}
  related_to_capture: {{related}}
  order_url: "{{api_url}}/v2/checkout/orders/{{session_id}}"
  capture_url: "{{api_url}}/v2/payments/captures/{{payment_id}}"
  authorization:
    id: {{authorization_id}}
    status: {{authorization_status}}
    seller_protection: {{protection}}
    amount: {{money}}
    custom_id?: {{custom}}
    invoice_id?: {{invoice_reference}}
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
    seller_protection: {{protection}}
    seller_receivable_breakdown:
      gross_amount: {currency_code: {{currency}}, value: {{capture_value}}}
      paypal_fee: {currency_code: {{currency}}, value: "{{fee}}"}
      net_amount: {currency_code: {{currency}}, value: "{{net}}"}
    custom_id?: {{custom}}
    invoice_id?: {{invoice_reference}}
    payee: {{payee}}
    supplementary_data: {{related_to_capture}}
    create_time: {{created_at}}
    update_time: {{updated_at}}
    links: [{href: {{capture_url}}, rel: self, method: GET}, {href: {{order_url}}, rel: up, method: GET}]
  refund: &refund
    id: {{refund_id}}
    status: COMPLETED
    amount: &refund_money {currency_code: {{currency}}, value: "{{refund_amount}}"}
    custom_id?: {{custom}}
    invoice_id?: {{invoice_reference}}
    seller_payable_breakdown:
      gross_amount: *refund_money
      total_refunded_amount: {currency_code: {{currency}}, value: "{{refunded}}"}
    create_time: {{refunded_at}}
    update_time: {{refunded_at}}
    links:
      - {href: "{{api_url}}/v2/payments/refunds/{{refund_id}}", rel: self, method: GET}
      - {href: {{capture_url}}, rel: up, method: GET}
  # The money of a lost dispute goes back as a refund that the seller did not make.
  reversal:
    <<: *refund
    id: {{reversal_id}}
    amount: {{dispute_money}}
    seller_payable_breakdown:
      gross_amount: {{dispute_money}}
      total_refunded_amount: {currency_code: {{currency}}, value: "{{returned}}"}
    create_time: {{resolved_at}}
    update_time: {{resolved_at}}
    links: [{href: "{{api_url}}/v2/payments/refunds/{{reversal_id}}", rel: self, method: GET}, {href: {{capture_url}}, rel: up, method: GET}]
  dispute:
    dispute_id: {{dispute_id}}
    status: {{dispute_status}}
    dispute_outcome?: {{outcome}}
    reason: UNAUTHORISED
    dispute_life_cycle_stage: CHARGEBACK
    dispute_amount: {{dispute_money}}
    disputed_transactions: [{seller_transaction_id: {{payment_id}}, "custom?": {{custom}}, "invoice_number?": {{invoice_reference}}}]
    create_time: {{disputed_at}}
    update_time: {{updated_at}}
  purchase_unit:
    reference_id: {{unit_reference}}
    amount: {{money}}
    custom_id?: {{custom}}
    invoice_id?: {{invoice_reference}}
    payee: {{payee}}
    payments?: {{payments}}
  checkout_order:
    id: {{session_id}}
    intent: {{intent}}
    status: {{order_status}}
    purchase_units: [{{purchase_unit}}]
    payer: {{payer}}
    links:
      - {href: {{order_url}}, rel: self, method: GET}
      - {href: &page "https://checkout.example/?token={{session_id}}", rel: approve, method: GET}
      - {href: *page, rel: payer-action, method: GET}
      - {href: "{{order_url}}/capture", rel: capture, method: POST}
    create_time: {{created_at}}
    update_time: {{updated_at}}
  resource_type: capture
  resource: {{capture}}
payload_on: [authorization, capture, refund, reversal, purchase_unit]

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
  dispute: {type: CUSTOMER.DISPUTE.CREATED, with: &dispute {resource_type: dispute, resource: {{dispute}}}}
  win_dispute: &resolved {type: CUSTOMER.DISPUTE.RESOLVED, with: *dispute}
  lose_dispute: [*resolved, {type: PAYMENT.CAPTURE.REVERSED, with: {resource_type: refund, resource: {{reversal}}}}]
  fail_capture from authorized: {{declined_event}}
flows:
  payment: {}
  checkout:
    authorize: &approved {type: CHECKOUT.ORDER.APPROVED, with: {resource_type: checkout-order, resource: {{checkout_order}}}}
    # A load makes whole payments beforehand, as if the app had captured on the payer's return.
    pay from pending: [{<<: *approved, state: authorized}, PAYMENT.CAPTURE.COMPLETED]
    cancel from authorized: []
app_captures: checkout
optional: [CUSTOMER.DISPUTE.RESOLVED, PAYMENT.CAPTURE.REVERSED]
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
  refused:
    status: 422
    reply: {name: UNPROCESSABLE_ENTITY, message: {{refusal}}, details: [{issue: UNPROCESSABLE_ENTITY, description: {{refusal}}}]}
  idempotency: PayPal-Request-Id
  ignores: [fields, grant_type]
  endpoints:
    POST /v2/checkout/orders:
      create: checkout_order
      hosted: true
      amount: purchase_units.0.amount.value
      currency: purchase_units.0.amount.currency_code
      keep: {custom: purchase_units.0.custom_id, invoice_reference: purchase_units.0.invoice_id, unit_reference: purchase_units.0.reference_id, intent: intent}
      unsimulated: [purchase_units.1, payment_source.card.number, payment_source.token]
      status: 201
    POST /v2/checkout/orders/{session_id}/capture:
      get: checkout_order
      change: capture
      flows: checkout
      status: 201
      refused: {name: UNPROCESSABLE_ENTITY, message: The requested action could not be performed., details: [{issue: {{order_error}}}]}
    POST /v2/payments/authorizations/{authorization_id}/capture: {get: capture, change: capture, amount: amount.value, status: 201}
    POST /v2/payments/authorizations/{authorization_id}/void: {get: authorization, change: cancel, status: 204}
    POST /v2/payments/captures/{payment_id}/refund: {get: refund, change: refund, amount: amount.value, status: 201}
    POST /v1/oauth2/token:
      reply: {access_token: simulated, token_type: Bearer, expires_in: 32400, app_id: APP-EXAMPLE}
    GET /v2/checkout/orders/{session_id}: {get: checkout_order}
    GET /v2/payments/authorizations/{authorization_id}:
      get: authorization
      states: [authorized, canceled, paid, partially_refunded, refunded, disputed, charged_back]
    GET /v2/payments/captures/{payment_id}:
      get: capture
      states: [processing, failed, paid, partially_refunded, refunded, disputed, charged_back]
    GET /v2/payments/refunds/{refund_id}:
      get: refund
      otherwise: {get: reversal, where: {refund_id: {{reversal_id}}}, states: charged_back}
    GET /v1/customer/disputes/{dispute_id}: {get: dispute, states: &disputed [disputed, charged_back, dispute_won]}
    GET /v1/customer/disputes:
      list: dispute
      states: *disputed
      where: {disputed_transaction_id: {{payment_id}}}
      reply: {items: {{items}}}
