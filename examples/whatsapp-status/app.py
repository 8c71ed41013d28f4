"""Sends appointment reminders on WhatsApp, and queues a phone call for each that fails.

/reminders is for the clinic's other systems: keep it off the public internet.
"""

import hmac
import os
import sqlite3
from contextlib import closing

import requests
from flask import Flask, abort, request

PHONE_NUMBER_ID = os.environ["PHONE_NUMBER_ID"]
# Statuses arrive in any order, and a reminder only moves to the right.
PROGRESS = ["accepted", "sent", "failed", "delivered", "read"]

app = Flask(__name__)


def connect():
    return closing(sqlite3.connect(os.environ["DATABASE"], timeout=30))


with connect() as db:
    db.executescript("""
        PRAGMA journal_mode = WAL;
        CREATE TABLE IF NOT EXISTS reminders (id TEXT PRIMARY KEY, phone TEXT NOT NULL, progress INTEGER NOT NULL DEFAULT 0);
        CREATE TABLE IF NOT EXISTS calls (reminder_id TEXT PRIMARY KEY REFERENCES reminders);
    """)


@app.put("/reminders/<reminder_id>")
def send(reminder_id):
    phone = request.json["phone"]
    with connect() as db, db:
        db.execute("INSERT INTO reminders (id, phone) VALUES (?, ?) ON CONFLICT DO NOTHING", [reminder_id, phone])
    requests.post(
        f"https://graph.facebook.com/v24.0/{PHONE_NUMBER_ID}/messages",
        headers={"Authorization": f"Bearer {os.environ['ACCESS_TOKEN']}"},
        json={
            "messaging_product": "whatsapp",
            "to": phone,
            "type": "template",
            "template": {"name": "appointment_reminder", "language": {"code": "en"}},
            # Each status brings this back, even one that overtakes the reply with the message's id.
            "biz_opaque_callback_data": reminder_id,
        },
        timeout=30,
    ).raise_for_status()
    return "", 201


@app.get("/reminders/<reminder_id>")
def show(reminder_id):
    with connect() as db:
        progress, calls = db.execute(
            "SELECT progress, (SELECT count(*) FROM calls WHERE reminder_id = id) FROM reminders WHERE id = ?", [reminder_id]
        ).fetchone() or abort(404)
    return {"status": PROGRESS[progress], "calls": calls}


@app.get("/webhooks/whatsapp")
def handshake():
    if not hmac.compare_digest(request.args.get("hub.verify_token", "").encode(), os.environ["VERIFY_TOKEN"].encode()):
        abort(403)
    return request.args["hub.challenge"], {"Content-Type": "text/plain"}


@app.post("/webhooks/whatsapp")
def webhook():
    # Meta signs the bytes it sent, which parsing and encoding again would change.
    digest = hmac.new(os.environ["APP_SECRET"].encode(), request.get_data(), "sha256").hexdigest()
    if not hmac.compare_digest(request.headers.get("X-Hub-Signature-256", "").encode(), f"sha256={digest}".encode()):
        abort(401)
    with connect() as db, db:
        for status in statuses(request.json):
            if status.get("status") in PROGRESS:
                advance(db, status.get("biz_opaque_callback_data"), status["status"])
    return ""


def statuses(update):
    """One update may hold several entries, changes and statuses, also for the account's other numbers."""
    for entry in update["entry"]:
        for change in entry["changes"]:
            if change["field"] == "messages" and change["value"]["metadata"]["phone_number_id"] == PHONE_NUMBER_ID:
                yield from change["value"].get("statuses", [])


def advance(db, reminder_id, status):
    moved = db.execute(
        "UPDATE reminders SET progress = :progress WHERE id = :id AND progress < :progress",
        {"id": reminder_id, "progress": PROGRESS.index(status)},
    ).rowcount
    if moved and status == "failed":
        db.execute("INSERT INTO calls VALUES (?)", [reminder_id])
