options: {merchant_id: MLEXAMPLE0001, location_id: LEXAMPLE00001}
account: merchant_id
times: rfc3339_ms
ids:
  payment_id: <29 letters>
  session_id: <28 letters>
  refund_id: <38 letters>
  dispute_id: <22 letters>
  event_id: <uuid>

states:
  pending: {status: PENDING}
  processing: {status: PENDING}
  authorized: {status: APPROVED}
  failed: {status: FAILED}
  canceled: {status: CANCELED}
  paid: {status: COMPLETED}
  partially_refunded: &refunded
    status: COMPLETED
    refunded_money: {amount: {{refunded}}, currency: {{currency}}}
  refunded: *refunded
  disputed: *refunded
final: failed

objects:
  money: {amount: {{amount}}, currency: {{currency}}}
  payment:
    id: {{payment_id}}
    created_at: {{created_at}}
    updated_at: {{updated_at}}
    amount_money: {{money}}
    total_money: {{money}}
    refunded_money?: {{refunded_money}}
    refund_ids?: {{refund_ids}}
    status: {{status}}
    source_type: CARD
    location_id: "{{location_id}}"
    order_id: {{session_id}}
    reference_id?: {{order}}
    buyer_email_address?: {{email}}
    note?: {{text}}
    version: {{version}}
  refund_status: COMPLETED
  refund_version: 2
  refund:
    id: {{refund_id}}
    status: {{refund_status}}
    amount_money: {amount: {{refund_amount}}, currency: {{currency}}}
    payment_id: {{payment_id}}
    order_id: {{session_id}}
    location_id: "{{location_id}}"
    created_at: {{refunded_at}}
    updated_at: {{refunded_at}}
    version: {{refund_version}}
  dispute:
    id: {{dispute_id}}
    amount_money: {amount: {{remaining}}, currency: {{currency}}}
    reason: NO_KNOWLEDGE
    state: EVIDENCE_REQUIRED
    disputed_payment: {payment_id: {{payment_id}}}
    location_id: "{{location_id}}"
    created_at: {{updated_at}}
    updated_at: {{updated_at}}
    version: 1
  data: {type: payment, id: {{payment_id}}, object: {payment: {{payment}}}}
sparse: [payment.buyer_email_address, payment.note]

changes:
  pay: [{type: payment.created, state: authorized}, payment.updated]
  authorize: payment.created
  capture: payment.updated
  # PENDING already stands for a payment to which nothing has happened, so there is nothing to tell.
  initiate: []
  decline: payment.created
  cancel: payment.updated
  refund:
    - type: refund.created
      with:
        refund_status: PENDING
        refund_version: 1
        data: &refund {type: refund, id: {{refund_id}}, object: {refund: {{refund}}}}
    - payment.updated
    - {type: refund.updated, with: {data: *refund}}
  dispute:
    type: dispute.created
    with: {data: {type: dispute, id: {{dispute_id}}, object: {dispute: {{dispute}}}}}
cannot:
  fail_refund: that a completed refund can still fail is unconfirmed
unrelated:
  type: location.updated
  with: {data: {type: location, id: "{{location_id}}"}}

body:
  merchant_id: "{{merchant_id}}"
  type: {{type}}
  event_id: {{event_id}}
  created_at: {{updated_at}}
  data: {{data}}
signature:
  algorithm: hmac-sha256
  text: "{{url}}{{body}}"
  encoding: base64
  header: X-Square-HmacSha256-Signature
ack: {timeout: 10s}
retry:
  schedule: [1m, 2m, 4m, 8m, 16m, 32m, 1h, 2h, 4h, 8h, 8h]
  headers: {Square-Retry-Number: {{retry}}, Square-Retry-Reason: http_error}

api:
  hosts: [connect.squareup.com, connect.squareupsandbox.com]
  not_found:
    reply: {errors: [{category: INVALID_REQUEST_ERROR, code: NOT_FOUND, detail: Could not find the object.}]}
  endpoints:
    GET /v2/payments/{payment_id}: {get: payment, reply: {payment: {{payment}}}}
    GET /v2/refunds/{refund_id}: {get: refund, reply: {refund: {{refund}}}}
    GET /v2/disputes/{dispute_id}: {get: dispute, states: disputed, reply: {dispute: {{dispute}}}}
    GET /v2/payments: &list
      list: payment
      since: {begin_time: created_at, updated_at_begin_time: updated_at}
      until: {end_time: created_at, updated_at_end_time: updated_at}
      paging: {size: limit, max: 100, cursor: cursor, sort: sort_order}
      reply: {"payments?": {{items}}, "cursor?": {{next_cursor}}}
    GET /v2/refunds: {<<: *list, list: refund, reply: {"refunds?": {{items}}, "cursor?": {{next_cursor}}}}
    GET /v2/disputes: {<<: *list, list: dispute, states: disputed, reply: {"disputes?": {{items}}, "cursor?": {{next_cursor}}}}
