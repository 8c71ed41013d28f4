name: outbound-delivered-overtakes-sent
about: The message is reported delivered before it is reported sent.
subject: outbound
tags: [reorder]
steps:
  - sent
  - delivered
  - deliver: [delivered, sent]
---
name: outbound-failed-overtakes-sent
about: The message is reported failed before it is reported sent.
subject: outbound
tags: [reorder]
steps:
  - sent
  - failed
  - deliver: [failed, sent]
---
name: outbound-order-sent-read-delivered
about: The message is reported read before it is reported delivered.
subject: outbound
tags: [reorder]
steps:
  - sent
  - delivered
  - read
  - deliver: [sent, read, delivered]
---
name: outbound-order-delivered-sent-read
about: The first status arrives between the other two.
subject: outbound
tags: [reorder]
steps:
  - sent
  - delivered
  - read
  - deliver: [delivered, sent, read]
---
name: outbound-order-delivered-read-sent
about: The first status arrives after the other two.
subject: outbound
tags: [reorder]
steps:
  - sent
  - delivered
  - read
  - deliver: [delivered, read, sent]
---
name: outbound-order-read-sent-delivered
about: The last status arrives before the other two.
subject: outbound
tags: [reorder]
steps:
  - sent
  - delivered
  - read
  - deliver: [read, sent, delivered]
---
name: outbound-order-read-delivered-sent
about: The three statuses arrive last first.
subject: outbound
tags: [reorder]
steps:
  - sent
  - delivered
  - read
  - deliver: [read, delivered, sent]
---
name: outbound-same-second-in-order
about: A message is sent and delivered within one second, and the news arrives in order.
subject: outbound
tags: [tie]
steps:
  - sent
  - delivered: {same_time: true}
  - deliver: sent
  - settle
  - deliver: delivered
---
name: outbound-same-second-reversed
about: A message is sent and delivered within one second, and the delivery arrives first.
subject: outbound
tags: [tie, reorder]
steps:
  - sent
  - delivered: {same_time: true}
  - deliver: [delivered, sent]
---
name: outbound-delivered-minutes-late
about: The delivery arrives ten minutes after the news that the message was read.
subject: outbound
tags: [reorder, delay]
steps:
  - sent
  - delivered
  - read
  - deliver: [sent, read]
  - wait: 10m
  - deliver: delivered
---
name: outbound-hours-late
about: The statuses arrive three hours after the message was delivered.
subject: outbound
tags: [delay]
steps:
  - sent
  - delivered
  - wait: 3h
  - deliver: [sent, delivered]
