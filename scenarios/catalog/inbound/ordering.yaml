name: inbound-conversation
about: One person sends three messages, each after the last was processed.
subject: inbound
tags: [meaning]
steps:
  - message: {as: first}
  - deliver: first
  - settle
  - message: {as: second}
  - deliver: second
  - settle
  - message: {as: third}
---
name: inbound-messages-reversed
about: The second of two messages arrives before the first.
subject: inbound
tags: [reorder]
steps:
  - message: {as: first}
  - message: {as: second}
  - deliver: [second, first]
---
name: inbound-older-message-minutes-late
about: The first message arrives ten minutes after the second.
subject: inbound
tags: [reorder, delay]
steps:
  - message: {as: first}
  - message: {as: second}
  - deliver: second
  - wait: 10m
  - deliver: first
---
name: inbound-same-second-in-order
about: Two messages share one second, and arrive in order.
subject: inbound
tags: [tie]
steps:
  - message: {as: first}
  - message: {as: second, same_time: true}
  - deliver: first
  - settle
  - deliver: second
---
name: inbound-same-second-reversed
about: Two messages share one second, and the second arrives first.
subject: inbound
tags: [tie, reorder]
steps:
  - message: {as: first}
  - message: {as: second, same_time: true}
  - deliver: [second, first]
---
name: inbound-hours-late
about: A message arrives three hours after it was sent.
subject: inbound
tags: [delay]
steps:
  - message
  - wait: 3h
  - deliver: message
