# Adyen's standard webhook has no event id, is signed inside its body, and has no API to ask.
options:
  merchant_account: ExampleShopECOM
  # Endpoints from before 2024 must answer "[accepted]".
  ack_body:
account: merchant_account
sample_secret: 0123456789ABCDEF0123456789ABCDEF0123456789ABCDEF0123456789ABCDEF
currency: eur
times: offset
ids:
  payment_id: <16 capitals>
  refund_id: <16 capitals>
  operation_id: <16 capitals> # of the capture or the cancellation
  chargeback_id: <16 capitals>
modes:
  live: {live: "true"}
  test: {live: "false"}
final: failed

objects:
  psp_reference: {{payment_id}}
  value: {{amount}}
  success: "true"
  reason: ""
  payment:
    additionalData: {}
    amount: {value: {{value}}, currency: {{currency}}}
    eventCode: {{type}}
    eventDate: {{updated_at}}
    merchantAccountCode: "{{merchant_account}}"
    merchantReference: {{order}}
    originalReference?: {{original}}
    paymentMethod: visa
    pspReference: {{psp_reference}}
    reason: {{reason}}
    success: {{success}}
sparse: [payment.paymentMethod, payment.reason]

changes:
  initiate: []
  decline: {type: AUTHORISATION, with: {success: "false", reason: Refused}}
  refund:
    type: REFUND
    with: &refund {psp_reference: {{refund_id}}, original: {{payment_id}}, value: {{refund_amount}}}
  fail_refund: {type: REFUND_FAILED, with: *refund}
  dispute: {type: CHARGEBACK, with: {psp_reference: {{chargeback_id}}, original: {{payment_id}}, value: {{remaining}}}}
# AUTHORISATION means "paid" on one kind of account and "authorized" on the other.
flows:
  automatic_capture:
    pay: AUTHORISATION
  manual_capture:
    authorize: AUTHORISATION
    capture: &capture {type: CAPTURE, with: {psp_reference: {{operation_id}}, original: {{payment_id}}, value: {{captured}}}}
    pay: [AUTHORISATION, *capture]
    cancel from authorized: {type: CANCELLATION, with: {psp_reference: {{operation_id}}, original: {{payment_id}}}}
cannot:
  test_mode: test events come from another platform, with a key of its own
unrelated: {type: REPORT_AVAILABLE, with: {value: 0, reason: "https://reports.example/settlement.csv"}}
malformed: {type: REFUND, with: {success: unknown}}

body:
  live: {{live}}
  notificationItems: [{NotificationRequestItem: {{payment}}}]
signature:
  algorithm: hmac-sha256
  key: hex
  text: "{{payment.pspReference}}:{{payment.originalReference}}:{{payment.merchantAccountCode}}:\
    {{payment.merchantReference}}:{{payment.amount.value}}:{{payment.amount.currency}}:\
    {{payment.eventCode}}:{{payment.success}}"
  encoding: base64
  field: notificationItems.0.NotificationRequestItem.additionalData.hmacSignature
ack: {timeout: 10s, body: {{ack_body}}}
retry:
  schedule: [9s, 18s, 27s, 2m, 5m, 10m, 15m, 30m, 1h, 2h, 4h, 8h]

api:
  # Nothing is served, but a call to these is named in the report.
  hosts: [checkout-test.adyen.com, pal-test.adyen.com]
