package stripe

func routes() map[string]handler {
	routes := map[string]handler{
		"/": func(c *call) (object, error) {
			return nil, unsimulated(c.request.Method + " " + c.request.URL.Path)
		},
		"GET /v1/account":          (*call).retrieveAccount,
		"GET /v1/accounts/{id}":    (*call).retrieveAccount,
		"GET /v1/events":           (*call).listEvents,
		"GET /v1/events/{id}":      (*call).retrieveEvent,
		"GET /v2/core/events":      (*call).listThinEvents,
		"GET /v2/core/events/{id}": (*call).retrieveThinEvent,

		"POST /v1/payment_intents":              (*call).createIntent,
		"POST /v1/payment_intents/{id}":         on(intentKind, (*call).updateIntent),
		"POST /v1/payment_intents/{id}/confirm": on(intentKind, (*call).confirmIntent),
		"POST /v1/payment_intents/{id}/capture": on(intentKind, (*call).captureIntent),
		"POST /v1/payment_intents/{id}/cancel":  on(intentKind, (*call).cancelIntent),
		"POST /v1/refunds":                      (*call).createRefund,
		"POST /v1/charges/{id}/refunds":         (*call).createRefund,
		"GET /v1/charges/{id}/refunds":          listUnder(refundKind, "charge"),
		"POST /v1/payment_methods/{id}/attach":  on(methodKind, (*call).attachMethod),

		"POST /v1/checkout/sessions":                (*call).createSession,
		"POST /v1/checkout/sessions/{id}/expire":    on(sessionKind, (*call).expireSession),
		"GET /v1/checkout/sessions/{id}/line_items": on(sessionKind, (*call).listSessionLines),

		"POST /v1/subscriptions":        (*call).createSubscription,
		"POST /v1/subscriptions/{id}":   on(subscriptionKind, (*call).updateSubscription),
		"DELETE /v1/subscriptions/{id}": on(subscriptionKind, (*call).cancelSubscription),
		"GET /v1/invoices/{id}/lines":   on(invoiceKind, (*call).listInvoiceLines),

		"POST /v1/customers":                     (*call).createCustomer,
		"GET /v1/customers/{id}/payment_methods": listUnder(methodKind, "customer"),
		"GET /v1/customers/{id}/subscriptions":   listUnder(subscriptionKind, "customer"),
		"GET /v1/plans":                          (*call).listPlans,
		"POST /v1/products":                      (*call).createProduct,
		"POST /v1/prices":                        (*call).createPrice,
		"POST /v1/prices/{id}":                   on(priceKind, (*call).updatePrice),
		"POST /v1/webhook_endpoints":             (*call).createEndpoint,
	}
	for k, listing := range listings {
		routes["GET "+k.path()] = func(c *call) (object, error) { return c.list(k, c.params) }
		routes["GET "+k.path()+"/{id}"] = func(c *call) (object, error) { return c.retrieve(k, c.request.PathValue("id")) }
		if listing.searchable != nil {
			routes["GET "+k.path()+"/search"] = func(c *call) (object, error) { return c.search(k) }
		}
	}
	for _, k := range []kind{chargeKind, refundKind, sessionKind, invoiceKind, customerKind, productKind, endpointKind} {
		routes["POST "+k.path()+"/{id}"] = on(k, (*call).update)
	}
	for _, k := range []kind{customerKind, endpointKind} {
		routes["DELETE "+k.path()+"/{id}"] = on(k, (*call).remove)
	}
	for _, name := range neverMade {
		routes["GET /v1/"+name] = (*call).listNothing
	}
	// These are no ids, though they stand where one would.
	routes["GET /v1/invoices/upcoming"] = routes["/"]
	routes["GET /v1/invoices/upcoming/lines"] = routes["/"]
	routes["POST /v1/invoices/create_preview"] = routes["/"]
	return routes
}

// on makes a handler of something done to the resource that the path names.
func on[R resource](k kind, do func(*call, R) (object, error)) handler {
	return func(c *call) (object, error) {
		r, err := c.lookup(k, c.request.PathValue("id"))
		if err != nil {
			return nil, err
		}
		return do(c, r.(R))
	}
}
