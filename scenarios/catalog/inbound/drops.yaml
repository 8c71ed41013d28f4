name: inbound-message-dropped
about: A message does not get through when it is sent.
subject: inbound
tags: [drop]
steps:
  - message
  - drop: message
---
name: inbound-first-message-dropped
about: The first of two messages does not get through when it is sent.
subject: inbound
tags: [drop, reorder]
steps:
  - message: {as: first}
  - message: {as: second}
  - drop: first
  - deliver: second
---
name: inbound-last-message-dropped
about: A conversation is under way when its last message does not get through.
subject: inbound
tags: [drop]
steps:
  - message: {as: first}
  - deliver: first
  - settle
  - message: {as: last}
  - drop: last
