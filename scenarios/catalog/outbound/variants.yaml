name: outbound-foreign-status
about: A genuine event reports the delivery of another business number's message.
subject: outbound
tags: [variant]
steps:
  - sent
  - deliver: sent
  - deliver: {events: delivered, variant: foreign}
---
name: outbound-unknown-event-type
about: An event of a type that nobody handles comes before the delivery.
subject: outbound
tags: [variant]
steps:
  - sent
  - deliver: sent
  - deliver: {variant: unknown_type}
  - delivered
---
name: outbound-malformed-event
about: A signed event that cannot be processed comes before the delivery, and must not block it.
subject: outbound
tags: [variant]
steps:
  - sent
  - deliver: sent
  - deliver: {variant: malformed}
  - delivered
---
name: outbound-sparse-payload
about: The delivery arrives without its optional fields.
subject: outbound
tags: [variant]
steps:
  - sent
  - deliver: sent
  - delivered
  - deliver: {events: delivered, variant: sparse}
---
name: outbound-large-payload
about: The delivery arrives in a body as large as real ones get.
subject: outbound
tags: [variant]
steps:
  - sent
  - deliver: sent
  - delivered
  - deliver: {events: delivered, variant: large}
---
name: outbound-secret-rotation
about: The delivery arrives with two signatures, while the secret is being rotated.
subject: outbound
tags: [variant]
steps:
  - sent
  - deliver: sent
  - delivered
  - deliver: {events: delivered, variant: rotated}
