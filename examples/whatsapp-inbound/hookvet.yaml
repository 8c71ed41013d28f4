provider: whatsapp
flow: inbound
url: http://127.0.0.1:{{port}}/webhooks/whatsapp
secret: example-app-secret
options: {verify_token: example-verify-token, phone_number_id: "100000000000042"}
database: sqlite:{{tmp}}/desk.db

effects:
  ticket:
    when: received
    types: [text]
    sql: SELECT count(*) FROM tickets WHERE message_id = {{message_id}}
  reply:
    when: received
    types: [text]
    capture: api
    contains: "{{message_id}}" # the reply quotes the message
facts:
  event_time:
    sql: SELECT written_at FROM tickets WHERE message_id = {{message_id}}

app:
  run: [/usr/bin/python3, -m, flask, run, --port, "{{port}}"]
  env:
    DATABASE: "{{tmp}}/desk.db"
    APP_SECRET: "{{secret}}"
    VERIFY_TOKEN: "{{verify_token}}"
    PHONE_NUMBER_ID: "{{phone_number_id}}"
    ACCESS_TOKEN: example-access-token
