# Mercado Pago's webhook only names the payment. The signature covers that id, not the body.
options:
  user_id: 100000001
  # Its own SDKs disagree on the unit of the signature's time.
  ts_unit: [unix, unix_ms]
account: user_id
currency: brl
currencies: [brl, ars, clp, cop, mxn, pen, uyu, usd]
amounts: major
times: offset_ms
ids:
  payment_id: <15 digits>
  refund_id: <15 digits>
  event_id: <15 digits>
modes:
  live: {live_mode: true}
  test: {live_mode: false}

states:
  pending: {status: pending, status_detail: pending_waiting_payment}
  processing: {status: in_process, status_detail: pending_contingency}
  authorized: {status: authorized, status_detail: pending_capture}
  failed: {status: rejected, status_detail: cc_rejected_other_reason}
  canceled: {status: cancelled, status_detail: by_collector}
  paid: {status: approved, status_detail: accredited, is_captured: true}
  partially_refunded: {status: approved, status_detail: partially_refunded, is_captured: true}
  refunded: {status: refunded, status_detail: refunded, is_captured: true}
  disputed: {status: charged_back, status_detail: in_process, is_captured: true}
final: failed

objects:
  is_captured: false
  payment:
    id: {{payment_id}}
    status: {{status}}
    status_detail: {{status_detail}}
    external_reference: {{order}}
    metadata: {"order_id?": {{order}}}
    description: {{text}}
    transaction_amount: {{amount}}
    transaction_amount_refunded: {{refunded}}
    currency_id: {{currency}}
    captured: {{is_captured}}
    refunds: {{refunds}}
    payer: {email: {{email}}}
    collector_id: {{user_id}}
    operation_type: regular_payment
    payment_type_id: credit_card
    payment_method_id: visa
    installments: 1
    live_mode: {{live_mode}}
    date_created: {{created_at}}
    date_approved: {{paid_at}}
    date_last_updated: {{updated_at}}
  refund: {id: {{refund_id}}, payment_id: {{payment_id}}, amount: {{refund_amount}}, status: approved, date_created: {{refunded_at}}}
  topic: payment

changes:
  pay from pending: &first [payment.created, payment.updated]
  authorize from pending: *first
  initiate from pending: *first
  decline from pending: *first
  cancel from pending: *first
  pay: payment.updated
  capture: payment.updated
  decline: payment.updated
  cancel: payment.updated
  refund: payment.updated
  dispute: payment.updated
cannot:
  fail_refund: that an approved refund can still fail is unconfirmed
  stale: whether a retry is signed anew is unconfirmed, and the SDKs check no age by default
unrelated: {type: application.authorized, with: {topic: mp-connect}}
malformed: payment.updated

body:
  id: {{event_id}}
  live_mode: {{live_mode}}
  type: {{topic}}
  action: {{type}}
  api_version: v1
  date_created: {{created_at.rfc3339}}
  user_id: {{user_id}}
  data: {id: "{{payment_id}}"}
query: {data.id: {{payment_id}}, type: {{topic}}}
headers: {X-Request-Id: {{attempt_id}}}
signature:
  algorithm: hmac-sha256
  text: "id:{{payment_id}};request-id:{{attempt_id}};ts:{{sent_at}};"
  time: {{ts_unit}}
  header: X-Signature
  value: ts={{sent_at}},v1={{signature}}
ack: {statuses: [200, 201], timeout: 22s}

api:
  hosts: api.mercadopago.com
  not_found:
    reply: {message: Payment not found, error: not_found, status: 404, cause: []}
  endpoints:
    GET /v1/payments/{payment_id}: {get: payment}
    GET /v1/payments/{payment_id}/refunds: {list: refund}
    GET /v1/payments/{payment_id}/refunds/{refund_id}: {get: refund}
    GET /v1/payments/search:
      list: payment
      where: {external_reference: {{payment.external_reference}}, status: {{status}}}
      # These two bounds leave out nothing that either value of "range" would match.
      since: {begin_date: updated_at}
      until: {end_date: created_at}
      paging: {size: limit, default: 30, offset: offset, sort: criteria}
      reply: {paging: {total: {{total}}, limit: {{limit}}, offset: {{offset}}}, results: {{items}}}
