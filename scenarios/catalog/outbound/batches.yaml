name: outbound-batch-of-one-message
about: All three statuses of a message share one request.
subject: outbound
tags: [batch]
steps:
  - sent
  - delivered
  - read
  - deliver: {events: [sent, delivered, read], batch: true}
---
name: outbound-batch-reversed
about: All three statuses of a message share one request, last first.
subject: outbound
tags: [batch, reorder]
steps:
  - sent
  - delivered
  - read
  - deliver: {events: [read, delivered, sent], batch: true}
---
name: outbound-batch-of-several-messages
about: The deliveries of three different messages share one request.
subject: outbound
tags: [batch]
repeat: 3
steps:
  - sent
  - deliver: sent
  - delivered
  - deliver: {events: delivered, batch: true}
---
name: outbound-batch-starts-with-old-status
about: A processed status comes again in another envelope, ahead of a new one.
subject: outbound
tags: [batch, duplicate]
steps:
  - sent
  - delivered
  - deliver: [sent, delivered]
  - settle
  - read
  - deliver: {events: [delivered, read], batch: true}
---
name: outbound-batch-then-alone
about: The last status of a processed batch comes again on its own.
subject: outbound
tags: [batch, duplicate]
steps:
  - sent
  - delivered
  - deliver: {events: [sent, delivered], batch: true}
  - settle
  - deliver: delivered
