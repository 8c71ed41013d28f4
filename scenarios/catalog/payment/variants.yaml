name: foreign-payment
about: A genuine event reports a payment that is somebody else's, and the order is never paid.
subject: payment
tags: [variant]
steps:
  - deliver: {events: pay, variant: foreign}
---
name: test-mode-payment
about: A payment made in test mode reaches the live endpoint.
subject: payment
tags: [variant]
steps:
  - deliver: {events: pay, variant: test_mode}
---
name: unknown-event-type
about: An event of a type that nobody handles comes before the payment.
subject: payment
tags: [variant]
steps:
  - deliver: {variant: unknown_type}
  - pay
---
name: malformed-event
about: A signed event that cannot be processed comes before the payment, and must not block it.
subject: payment
tags: [variant]
steps:
  - deliver: {variant: malformed}
  - pay
---
name: sparse-payload
about: The payment arrives without its optional fields.
subject: payment
tags: [variant]
steps:
  - pay
  - deliver: {events: pay, variant: sparse}
---
name: large-payload
about: The payment arrives in a body as large as real ones get.
subject: payment
tags: [variant]
steps:
  - pay
  - deliver: {events: pay, variant: large}
---
name: secret-rotation
about: The payment arrives with two signatures, while the secret is being rotated.
subject: payment
tags: [variant]
steps:
  - pay
  - deliver: {events: pay, variant: rotated}
