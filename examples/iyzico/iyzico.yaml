# iyzico's webhook for direct API payments, without its API.
# The field names and the order of the signed text come from third-party
# integrations. Check them against a delivery from your sandbox.
options:
  merchant_id: 3400001
account: merchant_id
sample_secret: sandbox-secret-key
currency: try
times: unix_ms
ids:
  payment_id: <12 digits>
  event_id: <uuid>

states:
  paid: {status: SUCCESS}
  failed: {status: FAILURE}

# The type names the way of paying. The outcome is in the status.
changes:
  pay: API_AUTH
  decline: API_AUTH
final: failed

body:
  paymentConversationId: {{order}}
  merchantId: {{merchant_id}}
  paymentId: {{payment_id}}
  status: {{status}}
  iyziReferenceCode: {{event_id}}
  iyziEventType: {{type}}
  iyziEventTime: {{updated_at}}

signature:
  algorithm: hmac-sha256
  text: "{{secret}}{{body.iyziEventType}}{{body.paymentId}}{{body.paymentConversationId}}{{body.status}}"
  header: X-IYZ-SIGNATURE-V3

retry:
  schedule: [15m, 15m]
