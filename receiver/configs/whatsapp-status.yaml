# The reference receiver's WhatsApp statuses: they never go back, and a read or failed message gets one receipt.
provider: whatsapp
flow: status
url: http://127.0.0.1:{{port}}/webhooks/whatsapp
secret: reference-app-secret
options:
  verify_token: reference-verify-token
  phone_number_id: "100000000000001"

services: [postgres, rabbitmq]
database: "{{postgres_url}}"
app:
  run: [hookvet, receiver]
  replicas: 2
  ready: http://127.0.0.1:{{port}}/healthz
  env:
    RECEIVER_LISTEN: 127.0.0.1:{{port}}
    RECEIVER_POSTGRES_URL: "{{postgres_url}}"
    RECEIVER_RABBITMQ_URL: "{{rabbitmq_url}}"
    RECEIVER_WHATSAPP_APP_SECRET: "{{secret}}"
    RECEIVER_WHATSAPP_VERIFY_TOKEN: "{{verify_token}}"
    RECEIVER_WHATSAPP_PHONE_NUMBER_ID: "{{phone_number_id}}"
    RECEIVER_WHATSAPP_API_URL: "{{api_url}}"
    RECEIVER_WHATSAPP_ACCESS_TOKEN: simulated-access-token

setup:
  - sql: INSERT INTO sent_messages (id, recipient, created_at) VALUES ({{message_id}}, {{phone}}, {{created_at}})

effects:
  read_receipt:
    when: read
    sql: SELECT count(*) FROM receipts WHERE message_id = {{message_id}} AND status = 'read'
  failure_receipt:
    when: failed
    sql: SELECT count(*) FROM receipts WHERE message_id = {{message_id}} AND status = 'failed'

state:
  sql: SELECT status FROM sent_messages WHERE id = {{message_id}}
  values: {accepted: accepted, sent: sent, delivered: delivered, read: read, failed: failed}

facts:
  event_time:
    sql: SELECT status_at FROM sent_messages WHERE id = {{message_id}}
