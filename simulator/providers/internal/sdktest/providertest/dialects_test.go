package providertest

import (
	"cmp"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"strings"

	razorpaysdk "github.com/razorpay/razorpay-go/utils"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/tidwall/gjson"
	twiliosdk "github.com/twilio/twilio-go/client"
)

var standard = dialect{
	verify: func(d delivery) bool {
		webhook, err := standardwebhooks.NewWebhook(secret)
		return err == nil && webhook.Verify(d.body, d.Header) == nil
	},
	ours: map[string]string{"account_id": "acct_1", "livemode": "true"},
	parse: func(d delivery) news {
		n := keyed(standardPayment(d.at("data")), d.Header.Get("Webhook-Id"))
		if d.at("type").Str == "payment.capture_failed" {
			n.state = captureFailed
		}
		return n
	},
	fetch: lookup("/v1/payments/%s", standardPayment),
}

func standardPayment(p gjson.Result) news {
	n := news{
		id: p.Get("id").Str, order: p.Get("metadata.order_id").Str, state: p.Get("status").Str, version: p.Get("version").Int(),
		paid: p.Get("amount_captured").Int(), currency: p.Get("currency").Str, refunds: map[string]int64{},
	}
	if strings.HasSuffix(n.state, "refunded") {
		n.state = "paid"
	}
	for _, refund := range p.Get("refunds").Array() {
		if n.refunds[refund.Get("id").Str] = refund.Get("amount").Int(); refund.Get("failed").Bool() {
			n.refunds[refund.Get("id").Str] = -1
		}
	}
	return n
}

var razorpay = dialect{
	verify: func(d delivery) bool {
		return razorpaysdk.VerifyWebhookSignature(string(d.body), d.Header.Get("X-Razorpay-Signature"), secret)
	},
	ours: map[string]string{"account_id": "acc_1"},
	parse: func(d delivery) news {
		n := keyed(razorpayPayment(d.at("payload.payment.entity")), d.Header.Get("X-Razorpay-Event-Id"))
		if d.at("event").Str == "payment.dispute.created" {
			n.state = "disputed"
		}
		return n
	},
	fetch: lookup("/v1/payments/%s", razorpayPayment),
}

func razorpayPayment(p gjson.Result) news {
	states := map[string]string{"authorized": "authorized", "failed": "failed", "captured": "paid", "refunded": "paid"}
	return news{
		order: p.Get("notes.order_id").Str, state: states[p.Get("status").Str],
		paid: p.Get("amount").Int(), currency: p.Get("currency").Str, refunds: total(p.Get("amount_refunded").Int()),
	}
}

var square = dialect{
	verify: func(d delivery) bool {
		return d.Header.Get("X-Square-Hmacsha256-Signature") == base64.StdEncoding.EncodeToString(mac(sha256.New, secret, d.url()+string(d.body)))
	},
	ours: map[string]string{"merchant_id": "ML1"},
	parse: func(d delivery) news {
		if disputed := d.at("data.object.dispute.disputed_payment.payment_id"); disputed.Exists() {
			return news{id: disputed.Str, state: "disputed"}
		}
		return keyed(squarePayment(d.at("data.object")), d.at("event_id").Str)
	},
	fetch: lookup("/v2/payments/%s", squarePayment),
}

func squarePayment(holder gjson.Result) news {
	p, states := holder.Get("payment"), map[string]string{"APPROVED": "authorized", "FAILED": "failed", "CANCELED": "canceled", "COMPLETED": "paid"}
	return news{
		id: p.Get("id").Str, order: p.Get("reference_id").Str, state: states[p.Get("status").Str],
		paid: p.Get("amount_money.amount").Int(), currency: p.Get("amount_money.currency").Str, refunds: total(p.Get("refunded_money.amount").Int()),
	}
}

var paystack = dialect{
	verify: func(d delivery) bool {
		return d.Header.Get("X-Paystack-Signature") == hex.EncodeToString(mac(sha512.New, secret, string(d.body)))
	},
	parse: func(d delivery) news {
		return keyed(map[string]news{
			"charge.success":        paystackCharge(d.at("data")),
			"charge.dispute.create": {id: d.at("data.transaction.reference").Str, state: "disputed"},
			"refund.processed": {
				id: d.at("data.transaction_reference").Str, state: "paid",
				refunds: map[string]int64{d.at("data.refund_reference").Str: d.at("data.amount").Int()},
			},
		}[d.at("event").Str], d.joined(" ", "event", "data.id", "data.refund_reference"))
	},
	fetch: func(a api, reference string) ([]news, error) {
		charge, err := a.get("/transaction/verify/" + reference)
		refunds, listErr := a.get("/refund?transaction=" + reference)
		n := paystackCharge(charge.Get("data"))
		for _, refund := range refunds.Get("data").Array() {
			n.refunds[refund.Get("id").Raw] = refund.Get("amount").Int()
		}
		return []news{n}, cmp.Or(err, listErr)
	},
}

func paystackCharge(p gjson.Result) news {
	return news{
		order: p.Get("metadata.order_id").Str, state: map[string]string{"success": "paid", "reversed": "paid"}[p.Get("status").Str],
		paid: p.Get("amount").Int(), currency: p.Get("currency").Str, refunds: map[string]int64{},
	}
}

var mollie = dialect{
	verify: func(delivery) bool { return true },
	thin:   true,
	parse:  func(d delivery) news { return news{id: d.at("id").Str} },
	fetch: lookup("/v2/payments/%s", func(p gjson.Result) news {
		currency, state := p.Get("amount.currency").Str, strings.Replace(p.Get("status").Str, "expired", "canceled", 1)
		if p.Get("amountChargedBack").Exists() {
			state = "disputed"
		}
		return news{
			id: p.Get("id").Str, order: p.Get("metadata.order_id").Str, state: state,
			paid: minor(p.Get("amount.value"), currency), currency: currency, refunds: total(minor(p.Get("amountRefunded.value"), currency)),
		}
	}),
}

var mercadoPago = dialect{
	verify: func(d delivery) bool {
		ts, signature, _ := strings.Cut(strings.TrimPrefix(d.Header.Get("X-Signature"), "ts="), ",v1=")
		manifest := fmt.Sprintf("id:%s;request-id:%s;ts:%s;", d.URL.Query().Get("data.id"), d.Header.Get("X-Request-Id"), ts)
		return signature == hex.EncodeToString(mac(sha256.New, secret, manifest))
	},
	ours:  map[string]string{"user_id": "41", "live_mode": "true", "type": "payment"},
	thin:  true,
	parse: func(d delivery) news { return news{id: d.URL.Query().Get("data.id"), key: d.at("id").Raw} },
	fetch: lookup("/v1/payments/%s", func(p gjson.Result) news {
		currency, states := p.Get("currency_id").Str, map[string]string{
			"in_process": "processing", "authorized": "authorized", "rejected": "failed", "cancelled": "canceled",
			"approved": "paid", "refunded": "paid", "charged_back": "disputed",
		}
		return news{
			id: p.Get("id").Raw, order: p.Get("external_reference").Str, state: states[p.Get("status").Str],
			paid: minor(p.Get("transaction_amount"), currency), currency: currency, refunds: total(minor(p.Get("transaction_amount_refunded"), currency)),
		}
	}),
}

// adyen takes the state that a successful authorisation means on the account.
func adyen(authorised string) dialect {
	const item = "notificationItems.0.NotificationRequestItem."
	return dialect{
		verify: func(d delivery) bool {
			key, _ := hex.DecodeString(secret)
			signed := d.joined(":", item+"pspReference", item+"originalReference", item+"merchantAccountCode", item+"merchantReference",
				item+"amount.value", item+"amount.currency", item+"eventCode", item+"success")
			return d.at(item+"additionalData.hmacSignature").Str == base64.StdEncoding.EncodeToString(mac(sha256.New, string(key), signed))
		},
		ours: map[string]string{item + "merchantAccountCode": "ShopECOM"},
		parse: func(d delivery) news {
			reference, value, currency := d.at(item+"pspReference").Str, d.at(item+"amount.value").Int(), d.at(item+"amount.currency").Str
			n := map[string]news{
				"AUTHORISATION true":  {state: authorised, paid: value, currency: currency},
				"AUTHORISATION false": {state: "failed"},
				"CAPTURE true":        {state: "paid", paid: value, currency: currency},
				"CAPTURE false":       {state: captureFailed},
				"CAPTURE_FAILED true": {state: captureFailed},
				"CANCELLATION true":   {state: "canceled"},
				"REFUND true":         {state: "paid", refunds: map[string]int64{reference: value}},
				"REFUND_FAILED true":  {state: "paid", refunds: map[string]int64{reference: -1}},
				"CHARGEBACK true":     {state: "disputed"},
			}[d.joined(" ", item+"eventCode", item+"success")]
			n.order = d.at(item + "merchantReference").Str
			return keyed(n, d.at(item+"eventCode").Str+reference)
		},
	}
}

var payPal = dialect{
	verify: func(d delivery) bool {
		postback, _ := json.Marshal(map[string]any{
			"transmission_id": d.Header.Get("Paypal-Transmission-Id"), "transmission_time": d.Header.Get("Paypal-Transmission-Time"),
			"transmission_sig": d.Header.Get("Paypal-Transmission-Sig"), "webhook_id": secret, "webhook_event": json.RawMessage(d.body),
		})
		reply, _ := d.api.call(http.MethodPost, "/v1/notifications/verify-webhook-signature", postback)
		return reply.Get("verification_status").Str == "SUCCESS"
	},
	parse: func(d delivery) news {
		resource := d.at("resource")
		n := payPalPayment(resource)
		switch d.at("resource_type").Str {
		case "refund":
			n = payPalRefund(resource)
		case "dispute":
			n = news{id: resource.Get("disputed_transactions.0.seller_transaction_id").Str, state: "disputed"}
		}
		return keyed(n, d.at("id").Str)
	},
	fetch: func(a api, id string) ([]news, error) {
		capture, err := a.get("/v2/payments/captures/" + id)
		order, orderErr := a.get("/v2/checkout/orders/" + cmp.Or(capture.Get("supplementary_data.related_ids.order_id").Str, "none"))
		found := []news{payPalPayment(capture)}
		for _, refund := range order.Get("purchase_units.0.payments.refunds").Array() {
			found = append(found, payPalRefund(refund))
		}
		return found, cmp.Or(err, orderErr)
	},
}

func payPalPayment(p gjson.Result) news {
	currency, states := p.Get("amount.currency_code").Str, map[string]string{
		"CREATED": "authorized", "VOIDED": "canceled", "PENDING": "processing", "DECLINED": "failed",
		"COMPLETED": "paid", "PARTIALLY_REFUNDED": "paid", "REFUNDED": "paid",
	}
	if p.Get("payee.merchant_id").Str != "SHOP1" {
		return news{}
	}
	if p.Get("supplementary_data.related_ids.authorization_id").Exists() {
		states["DECLINED"] = captureFailed
	}
	return news{order: p.Get("custom_id").Str, state: states[p.Get("status").Str], paid: minor(p.Get("amount.value"), currency), currency: currency}
}

func payPalRefund(r gjson.Result) news {
	amount := minor(r.Get("amount.value"), r.Get("amount.currency_code").Str)
	return news{id: path.Base(r.Get(`links.#(rel=="up").href`).Str), state: "paid", refunds: map[string]int64{r.Get("id").Str: amount}}
}

// twilio takes the field that holds the shop's own number, and how to ask the API.
func twilio(own, query, list string) dialect {
	read := func(id, status string) news {
		return news{key: id + status, id: id, state: strings.Replace(status, "undelivered", "failed", 1)}
	}
	return dialect{
		verify: func(d delivery) bool {
			validator := twiliosdk.NewRequestValidator(secret)
			return validator.ValidateBody(d.url(), d.body, d.Header.Get("X-Twilio-Signature"))
		},
		ours:  map[string]string{own: "whatsapp:+15555550111"},
		parse: func(d delivery) news { return read(d.at("MessageSid").Str, d.at("SmsStatus").Str) },
		fetch: func(a api, name string) (found []news, err error) {
			reply, err := a.get("/2010-04-01/Accounts/AC1/" + strings.Replace(query, "NAME", name, 1))
			for _, message := range reply.Get(list).Array() {
				found = append(found, read(message.Get("sid").Str, message.Get("status").Str))
			}
			return found, err
		},
	}
}

var iyzico = dialect{
	verify: func(d delivery) bool {
		signed := secret + d.joined("", "iyziEventType", "paymentId", "paymentConversationId", "status")
		return d.Header.Get("X-Iyz-Signature-V3") == hex.EncodeToString(mac(sha256.New, secret, signed))
	},
	ours: map[string]string{"merchantId": "3400001"},
	parse: func(d delivery) news {
		states := map[string]string{"SUCCESS": "paid", "FAILURE": "failed"}
		return news{key: d.at("iyziReferenceCode").Str, order: d.at("paymentConversationId").Str, state: states[d.at("status").Str]}
	},
}

// orderOnly is the gateway of the guide to provider files, which sends no id but the order's.
var orderOnly = dialect{
	verify: func(d delivery) bool {
		return d.at("sign").Str == fmt.Sprintf("%x", sha256.Sum256([]byte(d.joined("|", "order", "status", "sum")+"|"+secret)))
	},
	parse: func(d delivery) news { return keyed(orderOnlyPayment(d.at), d.joined(" ", "order", "status")) },
	fetch: lookup("/orders/%s", func(p gjson.Result) news { return orderOnlyPayment(p.Get) }),
}

func orderOnlyPayment(field func(string) gjson.Result) news {
	status, currency := field("status").Str, field("currency").Str
	n := news{
		order: field("order").Str, state: map[string]string{"OK": "paid", "RETURNED": "paid", "ERROR": "failed"}[status],
		paid: minor(field("sum"), currency), currency: currency,
	}
	if status == "RETURNED" {
		n.refunds = total(n.paid)
	}
	return n
}
