# The reference receiver's WhatsApp bookings: one booking, invoice line, reply and job for each message.
provider: whatsapp
flow: inbound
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

effects:
  booking:
    when: received
    types: [text, interactive, button, image, video, audio, document, sticker, location, contacts, order]
    sql: SELECT count(*) FROM bookings WHERE customer = {{phone}}
  invoice_line:
    when: received
    types: [text, interactive, button, image, video, audio, document, sticker, location, contacts, order]
    sql: SELECT count(*) FROM invoice_lines JOIN bookings ON bookings.id = booking_id WHERE customer = {{phone}}
  reply:
    when: received
    types: [text, interactive, button, image, video, audio, document, sticker, location, contacts, order]
    capture: api
    match: POST /*/*/messages
    contains: "{{phone}}"
  # A message id belongs to an outbox row. The relay may send one row again
  # after a crash; a second row for the same message would count.
  job:
    when: received
    types: [text, interactive, button, image, video, audio, document, sticker, location, contacts, order]
    capture: amqp
    url: "{{rabbitmq_url}}"
    exchange: shop
    match: message.received
    contains: "{{phone}}"
    deduped_downstream: true

facts:
  event_time:
    sql: SELECT max(requested_at) FROM bookings WHERE customer = {{phone}}
