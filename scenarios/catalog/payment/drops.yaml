name: payment-dropped
about: The customer pays, and no webhook ever comes.
subject: payment
tags: [drop]
steps:
  - pay
  - drop: pay
---
name: first-event-dropped
about: The start of a delayed payment is never reported, but its success is.
subject: payment
tags: [drop]
steps:
  - initiate
  - drop: initiate
  - pay
---
name: last-event-dropped
about: The payment is reported, but its refund never is.
subject: payment
tags: [drop, refund]
steps:
  - pay
  - deliver: pay
  - settle
  - refund
  - drop: refund
---
name: more-dropped-than-a-page
about: More payments go unreported than one page of the provider's API holds.
subject: payment
tags: [drop]
repeat: 110
steps:
  - pay
  - drop: pay
---
name: sweep-then-late-webhooks
about: The sweep finds the payment first, and the webhooks then arrive after all, the oldest last.
subject: payment
tags: [delay, reorder]
steps:
  - initiate
  - pay
  - reconcile
  - deliver: [pay, initiate]
