name: outbound-first-status-dropped
about: The news that the message was sent does not get through, but its delivery does.
subject: outbound
tags: [drop]
steps:
  - sent
  - drop: sent
  - delivered
---
name: outbound-last-status-dropped
about: The news that the message was read does not get through.
subject: outbound
tags: [drop]
steps:
  - sent
  - delivered
  - deliver: [sent, delivered]
  - settle
  - read
  - drop: read
---
name: outbound-failure-dropped
about: The news that the message failed does not get through.
subject: outbound
tags: [drop]
steps:
  - failed
  - drop: failed
