provider: whatsapp
flow: status
url: http://127.0.0.1:{{port}}/webhooks/whatsapp
secret: example-app-secret
options: {verify_token: example-verify-token, phone_number_id: "100000000000042"}

# The app really sends the reminder, and hookvet adopts that message. No database access is needed.
setup:
  - http: PUT http://127.0.0.1:{{port}}/reminders/{{order}}
    json: {phone: "{{phone}}"}
effects:
  phone_call:
    when: failed
    http: GET http://127.0.0.1:{{port}}/reminders/{{order}}
    jq: .calls
state:
  http: GET http://127.0.0.1:{{port}}/reminders/{{order}}
  absent: 404
  jq: .status
  values: {accepted: accepted, sent: sent, delivered: delivered, read: read, failed: failed}

app:
  run: [/usr/bin/python3, -m, flask, run, --port, "{{port}}"]
  env:
    DATABASE: "{{tmp}}/reminders.db"
    APP_SECRET: "{{secret}}"
    VERIFY_TOKEN: "{{verify_token}}"
    PHONE_NUMBER_ID: "{{phone_number_id}}"
    ACCESS_TOKEN: example-access-token
