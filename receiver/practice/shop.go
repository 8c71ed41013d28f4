package practice

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/stripe/stripe-go/v85"

	"github.com/hookvet/hookvet/receiver/internal/whatsapp"
	"github.com/hookvet/hookvet/receiver/practice/internal/store"
)

// This file is the rest of the shop: the pages that customers and staff use.

func newOrder(r *http.Request) store.Order {
	return store.Order{
		ID: r.PathValue("id"), Status: statusNew, Email: r.FormValue("email"),
		CreatedAt: time.Now().UTC().Format(time.RFC3339),
	}
}

// checkout opens a Checkout session. The order is saved only once Stripe has
// answered, so news of it may come first.
func (a *app) checkout(ctx context.Context, r *http.Request) (err error) {
	order := newOrder(r)
	order.Currency = r.FormValue("currency")
	if order.Amount, err = strconv.ParseInt(r.FormValue("amount"), 10, 64); err != nil {
		return refusal{http.StatusBadRequest, err}
	}
	metadata := map[string]string{orderKey: order.ID}
	session, err := a.stripe.V1CheckoutSessions.Create(ctx, &stripe.CheckoutSessionCreateParams{
		Mode:              stripe.String(stripe.CheckoutSessionModePayment),
		ClientReferenceID: &order.ID,
		CustomerEmail:     &order.Email,
		SuccessURL:        stripe.String("https://shop.example.com/orders/" + order.ID + "/return"),
		Metadata:          metadata,
		PaymentIntentData: &stripe.CheckoutSessionCreatePaymentIntentDataParams{Metadata: metadata},
		LineItems: []*stripe.CheckoutSessionCreateLineItemParams{{
			Quantity: stripe.Int64(1),
			PriceData: &stripe.CheckoutSessionCreateLineItemPriceDataParams{
				Currency:    &order.Currency,
				UnitAmount:  &order.Amount,
				ProductData: &stripe.CheckoutSessionCreateLineItemPriceDataProductDataParams{Name: stripe.String("Ticket")},
			},
		}},
	})
	if err != nil {
		return err
	}
	order.Session = session.ID
	return a.save(order)
}

// notify tells a customer on WhatsApp that their order is ready. The message's
// id is known only once Meta has answered, so its statuses may come first.
func (a *app) notify(ctx context.Context, r *http.Request) (err error) {
	order := newOrder(r)
	order.Customer = r.FormValue("phone")
	order.Object, err = a.graph().SendText(ctx, whatsapp.Text{To: order.Customer, Body: "Your order " + order.ID + " is ready."})
	if err != nil {
		return err
	}
	return a.save(order)
}

// returnPage is where the browser lands after paying. It asks Stripe rather
// than wait for the webhook, and leaves the work to the webhook if that fails.
func (a *app) returnPage(ctx context.Context, r *http.Request) error {
	if err := a.handle(ctx, notice{Type: typeReturn, Order: r.PathValue("id")}); err != nil {
		a.log.Warn("the return page shows the order as pending", "error", err)
	}
	return nil
}

// ship moves a paid order on, and leaves any other as it is.
func (a *app) ship(_ context.Context, r *http.Request) error {
	defer a.locks.lock(r.PathValue("id"))()
	order, err := a.requestedOrder(r)
	if err != nil || order.Status != paid {
		return err
	}
	order.Status = shipped
	return a.save(order)
}

// refund gives a quarter of the price back.
func (a *app) refund(ctx context.Context, r *http.Request) error {
	order, err := a.requestedOrder(r)
	if err != nil {
		return err
	}
	refund, err := a.stripe.V1Refunds.Create(ctx, &stripe.RefundCreateParams{
		PaymentIntent: &order.Object,
		Amount:        new(order.Amount / 4),
	})
	if err != nil {
		return err
	}
	return a.handle(ctx, notice{Type: typeRefund, Order: order.ID, Refund: refund.Amount})
}

func (a *app) requestedOrder(r *http.Request) (store.Order, error) {
	order, err := a.store.Order(r.PathValue("id"))
	if errors.Is(err, store.ErrNoOrder) {
		err = refusal{http.StatusNotFound, err}
	}
	return order, err
}
