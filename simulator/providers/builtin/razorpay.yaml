options: {account_id: acc_Example0000001}
account: account_id
currency: inr
times: unix
ids:
  payment_id: pay_<14 letters>
  session_id: order_<14 letters>
  refund_id: rfnd_<14 letters>
  dispute_id: disp_<14 letters>
  event_id: <14 letters>

states:
  pending: {status: created, order_status: created}
  processing: {status: created}
  authorized: {status: authorized}
  failed: {status: failed, error_code: BAD_REQUEST_ERROR, error_reason: payment_failed}
  paid: &paid {status: captured, is_captured: true, order_status: paid, amount_paid: {{amount}}, amount_due: 0}
  partially_refunded: {<<: *paid, refund_status: partial}
  refunded: {<<: *paid, status: refunded, refund_status: full}
  disputed: *paid

objects:
  is_captured: false
  order_status: attempted
  amount_paid: 0
  amount_due: {{amount}}
  notes: {"order_id?": {{order}}}
  payment:
    id: {{payment_id}}
    entity: payment
    amount: {{amount}}
    currency: {{currency}}
    status: {{status}}
    order_id: {{session_id}}
    invoice_id: null
    international: false
    method: card
    amount_refunded: {{refunded}}
    refund_status: {{refund_status}}
    captured: {{is_captured}}
    description: {{text}}
    email: {{email}}
    contact: "+{{phone}}"
    notes: {{notes}}
    error_code: {{error_code}}
    error_description: {{error_reason}}
    error_reason: {{error_reason}}
    created_at: {{created_at}}
  razorpay_order:
    id: {{session_id}}
    entity: order
    amount: {{amount}}
    amount_paid: {{amount_paid}}
    amount_due: {{amount_due}}
    currency: {{currency}}
    receipt: {{order}}
    status: {{order_status}}
    attempts: 1
    notes: {{notes}}
    created_at: {{created_at}}
  refund:
    id: {{refund_id}}
    entity: refund
    amount: {{refund_amount}}
    currency: {{currency}}
    payment_id: {{payment_id}}
    notes: []
    receipt: null
    status: processed
    speed_processed: normal
    created_at: {{refunded_at}}
  dispute:
    id: {{dispute_id}}
    entity: dispute
    payment_id: {{payment_id}}
    amount: {{remaining}}
    currency: {{currency}}
    amount_deducted: 0
    reason_code: chargeback
    status: open
    phase: chargeback
    created_at: {{updated_at}}
  contains: [payment]
  entities: {payment: {entity: {{payment}}}}

changes:
  authorize: payment.authorized
  capture:
    - payment.captured
    - &order_paid
      type: order.paid
      with:
        contains: [payment, order]
        entities: {payment: {entity: {{payment}}}, order: {entity: {{razorpay_order}}}}
  # A failed payment can still be captured, after a late authorization.
  pay: [{type: payment.authorized, state: authorized}, payment.captured, *order_paid]
  initiate: []
  decline: payment.failed
  refund:
    - type: refund.created
      with: &refund
        contains: [refund, payment]
        entities: {refund: {entity: {{refund}}}, payment: {entity: {{payment}}}}
    - {type: refund.processed, with: *refund}
  dispute:
    type: payment.dispute.created
    with:
      contains: [payment, dispute]
      entities: {payment: {entity: {{payment}}}, dispute: {entity: {{dispute}}}}
cannot:
  cancel: it lists no event for a canceled payment
  fail_refund: that a processed refund can still fail is unconfirmed
unrelated:
  type: settlement.processed
  with:
    contains: [settlement]
    entities: {settlement: {entity: {id: setl_Example0000001, entity: settlement, amount: {{amount}}, status: processed}}}

body:
  entity: event
  account_id: "{{account_id}}"
  event: {{type}}
  contains: {{contains}}
  payload: {{entities}}
  created_at: {{updated_at}}
headers: {X-Razorpay-Event-Id: {{event_id}}}
signature: {algorithm: hmac-sha256, header: X-Razorpay-Signature}
ack: {timeout: 5s}

api:
  hosts: api.razorpay.com
  not_found:
    status: 400
    reply: {error: {code: BAD_REQUEST_ERROR, description: The id provided does not exist}}
  endpoints:
    GET /v1/payments/{payment_id}: {get: payment}
    GET /v1/orders/{session_id}: {get: razorpay_order}
    GET /v1/refunds/{refund_id}: {get: refund}
    GET /v1/payments: &collection
      list: payment
      since: {from: created_at}
      until: {to: created_at}
      paging: {size: count, default: 10, max: 100, offset: skip}
      reply: {entity: collection, count: {{count}}, items: {{items}}}
    GET /v1/orders: {<<: *collection, list: razorpay_order, where: {receipt: {{order}}}}
    GET /v1/orders/{session_id}/payments: *collection
    GET /v1/payments/{payment_id}/refunds: {<<: *collection, list: refund}
    GET /v1/refunds: {<<: *collection, list: refund}
    GET /v1/disputes: {<<: *collection, list: dispute, states: disputed}
