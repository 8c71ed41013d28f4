name: subscription-activation-dropped
about: The first invoice is paid, and no webhook says so.
subject: subscription
tags: [drop]
steps:
  - subscribe
  - deliver: subscribe
  - activate
  - drop: activate
---
name: subscription-renewal-dropped
about: A renewal is paid, and no webhook says so.
subject: subscription
tags: [drop]
steps:
  - subscribe
  - activate
  - deliver: [subscribe, activate]
  - settle
  - renew
  - drop: renew
---
name: subscription-cancel-dropped
about: The subscription ends, and no webhook says so.
subject: subscription
tags: [drop]
steps:
  - subscribe
  - activate
  - deliver: [subscribe, activate]
  - settle
  - cancel
  - drop: cancel
---
name: subscription-more-dropped-than-a-page
about: More new subscriptions go unreported than one page of the provider's API holds.
subject: subscription
tags: [drop]
repeat: 110
steps:
  - subscribe
  - activate
  - drop: [subscribe, activate]
---
name: subscription-sweep-then-late-webhooks
about: The sweep finds the subscription first, and the webhooks then arrive after all, the oldest last.
subject: subscription
tags: [delay, reorder]
steps:
  - subscribe
  - activate
  - reconcile
  - deliver: [activate, subscribe]
