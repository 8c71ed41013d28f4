name: inbound-duplicate-in-turn
about: A message arrives twice, one copy after the other.
subject: inbound
tags: [duplicate]
steps:
  - message
  - deliver: {events: message, copies: 2}
---
name: inbound-replay-after-processing
about: A message is fully processed, and then comes again, twice.
subject: inbound
tags: [duplicate]
steps:
  - message
  - deliver: message
  - settle
  - deliver: message
  - deliver: message
---
name: inbound-replay-days-later
about: A message that was processed long ago is sent again as the provider's retries run out.
subject: inbound
tags: [duplicate, delay]
steps:
  - message
  - deliver: message
  - settle
  - wait: 6d
  - deliver: message
---
name: inbound-replay-after-newer-message
about: The first message comes again after the second has been processed.
subject: inbound
tags: [duplicate]
steps:
  - message: {as: first}
  - deliver: first
  - settle
  - message: {as: second}
  - deliver: second
  - settle
  - deliver: first
---
name: inbound-same-news-new-id
about: The provider reports one message a second time, as a new event.
subject: inbound
tags: [duplicate]
steps:
  - message
  - deliver: message
  - settle
  - deliver: {events: message, new_id: true}
---
name: inbound-lost-acknowledgement
about: The connection drops before the answer gets back, so the provider retries.
subject: inbound
tags: [duplicate]
steps:
  - message
  - deliver: {events: message, lose_ack: true}
---
name: inbound-button-tap-repeated
about: One tap on a button is reported twice.
subject: inbound
tags: [duplicate]
steps:
  - message: {type: interactive}
  - deliver: {events: message, copies: 2}
