name: duplicate-in-turn
about: The payment's events each arrive twice, one copy after the other.
subject: payment
tags: [duplicate]
steps:
  - pay
  - deliver: {events: pay, copies: 2}
---
name: replay-after-processing
about: The payment is fully processed, and then all of its events come again, twice.
subject: payment
tags: [duplicate]
steps:
  - pay
  - deliver: pay
  - settle
  - deliver: pay
  - deliver: pay
---
name: replay-days-later
about: A payment that was processed long ago is sent again as the provider's retries run out.
subject: payment
tags: [duplicate, delay]
steps:
  - pay
  - deliver: pay
  - settle
  - wait: 2d22h
  - deliver: pay
---
name: same-news-new-id
about: The provider reports one payment a second time, under new event ids.
subject: payment
tags: [duplicate]
steps:
  - pay
  - deliver: pay
  - settle
  - deliver: {events: pay, new_id: true}
---
name: lost-acknowledgement
about: The connection drops before the answer gets back, so the provider retries.
subject: payment
tags: [duplicate]
steps:
  - pay
  - deliver: {events: pay, lose_ack: true}
---
name: replay-after-shipping
about: The shop has moved the order on when the payment is reported again.
subject: payment
tags: [duplicate]
steps:
  - pay
  - deliver: pay
  - settle
  - do: ship
  - deliver: pay
  - deliver: {events: pay, new_id: true}
---
name: return-then-webhook
about: The customer's browser comes back first, and the webhook follows.
subject: payment
tags: [duplicate]
steps:
  - pay
  - do: browser_return
  - deliver: pay
---
name: webhook-then-return
about: The webhook is processed first, and the customer then loads the return page twice.
subject: payment
tags: [duplicate]
steps:
  - pay
  - deliver: pay
  - settle
  - do: browser_return
  - do: browser_return
---
name: payments-in-one-batch
about: Three customers' payments share one request.
subject: payment
tags: [batch]
repeat: 3
steps:
  - pay
  - deliver: {events: pay, batch: true}
