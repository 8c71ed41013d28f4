name: inbound-batch-from-one-sender
about: Three messages from one person share one request.
subject: inbound
tags: [batch]
steps:
  - message: {as: first}
  - message: {as: second}
  - message: {as: third}
  - deliver: {events: [first, second, third], batch: true}
---
name: inbound-batch-from-several-senders
about: Messages from three people share one request.
subject: inbound
tags: [batch]
repeat: 3
steps:
  - message
  - deliver: {events: message, batch: true}
---
name: inbound-batch-repeated
about: A whole batch is processed, and then comes again.
subject: inbound
tags: [batch, duplicate]
steps:
  - message: {as: first}
  - message: {as: second}
  - deliver: {events: [first, second], batch: true}
  - settle
  - deliver: {events: [first, second], batch: true}
---
name: inbound-batch-starts-with-old-message
about: A processed message comes again in another envelope, ahead of a new one.
subject: inbound
tags: [batch, duplicate]
steps:
  - message: {as: old}
  - deliver: old
  - settle
  - message: {as: new}
  - deliver: {events: [old, new], batch: true}
---
name: inbound-batch-then-alone
about: The last message of a processed batch comes again on its own.
subject: inbound
tags: [batch, duplicate]
steps:
  - message: {as: first}
  - message: {as: second}
  - deliver: {events: [first, second], batch: true}
  - settle
  - deliver: second
---
name: inbound-twice-in-one-batch
about: One request holds the same message twice.
subject: inbound
tags: [batch, duplicate]
steps:
  - message
  - deliver: {events: [message, message], batch: true}
---
name: inbound-batch-starts-with-unsupported
about: A message with no usable content shares a request with an ordinary one after it.
subject: inbound
tags: [batch, meaning]
steps:
  - message: {as: odd, type: unsupported}
  - message: {as: text}
  - deliver: {events: [odd, text], batch: true}
