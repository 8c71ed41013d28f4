name: outbound-each-status-in-turn
about: Three statuses share one message id, and each is processed before the next.
subject: outbound
tags: [meaning]
steps:
  - sent
  - deliver: sent
  - settle
  - delivered
  - deliver: delivered
  - settle
  - read
---
name: outbound-read-without-delivered
about: The message is read as it lands, so no delivery is ever reported.
subject: outbound
tags: [meaning]
steps:
  - sent
  - deliver: sent
  - settle
  - read
---
name: outbound-fails-after-sending
about: The message is sent, and then cannot be delivered.
subject: outbound
tags: [meaning]
steps:
  - sent
  - deliver: sent
  - settle
  - failed
---
name: outbound-never-delivered
about: The message is sent, and nothing more ever happens to it.
subject: outbound
tags: [meaning]
steps:
  - sent
