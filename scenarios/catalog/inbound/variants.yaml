name: inbound-foreign-message
about: A genuine event carries a message that was sent to another business number.
subject: inbound
tags: [variant]
steps:
  - deliver: {events: message, variant: foreign}
---
name: inbound-unknown-event-type
about: An event of a type that nobody handles comes before the message.
subject: inbound
tags: [variant]
steps:
  - deliver: {variant: unknown_type}
  - message
---
name: inbound-malformed-event
about: A signed event that cannot be processed comes before the message, and must not block it.
subject: inbound
tags: [variant]
steps:
  - deliver: {variant: malformed}
  - message
---
name: inbound-sparse-payload
about: The message arrives without its optional fields.
subject: inbound
tags: [variant]
steps:
  - message
  - deliver: {events: message, variant: sparse}
---
name: inbound-large-payload
about: The message arrives in a body as large as real ones get.
subject: inbound
tags: [variant]
steps:
  - message
  - deliver: {events: message, variant: large}
---
name: inbound-secret-rotation
about: The message arrives with two signatures, while the secret is being rotated.
subject: inbound
tags: [variant]
steps:
  - message
  - deliver: {events: message, variant: rotated}
