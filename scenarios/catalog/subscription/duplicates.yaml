name: subscription-duplicate-in-turn
about: The events of a new subscription each arrive twice, one copy after the other.
subject: subscription
tags: [duplicate]
steps:
  - subscribe
  - activate
  - deliver: {events: [subscribe, activate], copies: 2}
---
name: subscription-replay-after-processing
about: The first invoice is fully processed, and then all of its events come again, twice.
subject: subscription
tags: [duplicate]
steps:
  - subscribe
  - activate
  - deliver: [subscribe, activate]
  - settle
  - deliver: activate
  - deliver: activate
---
name: subscription-replay-days-later
about: A first invoice that was processed long ago is sent again as the provider's retries run out.
subject: subscription
tags: [duplicate, delay]
steps:
  - subscribe
  - activate
  - deliver: [subscribe, activate]
  - settle
  - wait: 2d22h
  - deliver: activate
---
name: subscription-same-news-new-id
about: The provider reports the first invoice a second time, under new event ids.
subject: subscription
tags: [duplicate]
steps:
  - subscribe
  - activate
  - deliver: [subscribe, activate]
  - settle
  - deliver: {events: activate, new_id: true}
---
name: subscription-renewal-repeated
about: One renewal is reported three times, once under new event ids.
subject: subscription
tags: [duplicate]
steps:
  - subscribe
  - activate
  - deliver: [subscribe, activate]
  - settle
  - renew
  - deliver: {events: renew, copies: 2}
  - deliver: {events: renew, new_id: true}
---
name: subscription-lost-acknowledgement
about: The connection drops before the answer gets back, so the provider retries.
subject: subscription
tags: [duplicate]
steps:
  - subscribe
  - deliver: subscribe
  - activate
  - deliver: {events: activate, lose_ack: true}
---
name: subscription-replay-after-cancel
about: The activation is reported again after the subscription has ended.
subject: subscription
tags: [duplicate]
steps:
  - subscribe
  - activate
  - deliver: [subscribe, activate]
  - settle
  - cancel
  - deliver: cancel
  - settle
  - deliver: activate
  - deliver: {events: activate, new_id: true}
---
name: subscription-return-then-webhook
about: The customer's browser comes back first, and the webhooks follow.
subject: subscription
tags: [duplicate]
steps:
  - subscribe
  - activate
  - do: browser_return
  - deliver: [subscribe, activate]
---
name: subscription-webhook-then-return
about: The webhooks are processed first, and the customer then loads the return page twice.
subject: subscription
tags: [duplicate]
steps:
  - subscribe
  - activate
  - deliver: [subscribe, activate]
  - settle
  - do: browser_return
  - do: browser_return
