name: subscription-foreign-activation
about: A genuine event activates a subscription that is somebody else's, and this one is never paid.
subject: subscription
tags: [variant]
steps:
  - subscribe
  - deliver: subscribe
  - deliver: {events: activate, variant: foreign}
---
name: subscription-test-mode-activation
about: An activation made in test mode reaches the live endpoint.
subject: subscription
tags: [variant]
steps:
  - subscribe
  - deliver: subscribe
  - deliver: {events: activate, variant: test_mode}
---
name: subscription-unknown-event-type
about: An event of a type that nobody handles comes before the first payment.
subject: subscription
tags: [variant]
steps:
  - subscribe
  - deliver: subscribe
  - deliver: {variant: unknown_type}
  - activate
---
name: subscription-malformed-event
about: A signed event that cannot be processed comes before the first payment, and must not block it.
subject: subscription
tags: [variant]
steps:
  - subscribe
  - deliver: subscribe
  - deliver: {variant: malformed}
  - activate
---
name: subscription-sparse-payload
about: The first payment arrives without its optional fields.
subject: subscription
tags: [variant]
steps:
  - subscribe
  - deliver: subscribe
  - activate
  - deliver: {events: activate, variant: sparse}
---
name: subscription-large-payload
about: The first payment arrives in a body as large as real ones get.
subject: subscription
tags: [variant]
steps:
  - subscribe
  - deliver: subscribe
  - activate
  - deliver: {events: activate, variant: large}
---
name: subscription-secret-rotation
about: The first payment arrives with two signatures, while the secret is being rotated.
subject: subscription
tags: [variant]
steps:
  - subscribe
  - deliver: subscribe
  - activate
  - deliver: {events: activate, variant: rotated}
