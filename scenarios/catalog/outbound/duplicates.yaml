name: outbound-duplicate-in-turn
about: Each status arrives twice, one copy after the other.
subject: outbound
tags: [duplicate]
steps:
  - sent
  - delivered
  - read
  - deliver: {events: [sent, delivered, read], copies: 2}
---
name: outbound-replay-after-processing
about: The delivery is fully processed, and then reported again, twice.
subject: outbound
tags: [duplicate]
steps:
  - sent
  - delivered
  - deliver: [sent, delivered]
  - settle
  - deliver: delivered
  - deliver: delivered
---
name: outbound-replay-days-later
about: A delivery that was processed long ago is sent again as the provider's retries run out.
subject: outbound
tags: [duplicate, delay]
steps:
  - sent
  - delivered
  - deliver: [sent, delivered]
  - settle
  - wait: 6d
  - deliver: delivered
---
name: outbound-same-news-new-id
about: The provider reports one delivery a second time, as a new event.
subject: outbound
tags: [duplicate]
steps:
  - sent
  - delivered
  - deliver: [sent, delivered]
  - settle
  - deliver: {events: delivered, new_id: true}
---
name: outbound-lost-acknowledgement
about: The connection drops before the answer gets back, so the provider retries.
subject: outbound
tags: [duplicate]
steps:
  - sent
  - deliver: sent
  - delivered
  - deliver: {events: delivered, lose_ack: true}
---
name: outbound-old-statuses-replayed
about: The message has been read when its earlier statuses come again.
subject: outbound
tags: [duplicate, reorder]
steps:
  - sent
  - delivered
  - deliver: [sent, delivered]
  - settle
  - read
  - deliver: read
  - settle
  - deliver: [delivered, sent]
---
name: outbound-failure-repeated
about: One failure is processed, and then reported twice more.
subject: outbound
tags: [duplicate]
steps:
  - failed
  - deliver: failed
  - settle
  - deliver: {events: failed, copies: 2}
