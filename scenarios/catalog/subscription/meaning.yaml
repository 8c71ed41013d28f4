name: subscription-never-paid
about: A subscription is created, and expires with its first invoice unpaid.
subject: subscription
tags: [meaning]
steps:
  - subscribe
  - deliver: subscribe
  - settle
  - expire
---
name: subscription-recovers-after-failure
about: A renewal fails twice, and the third try pays it.
subject: subscription
tags: [meaning]
steps:
  - subscribe
  - activate
  - deliver: [subscribe, activate]
  - settle
  - miss_payment: {as: first}
  - miss_payment: {as: second}
  - deliver: [first, second]
  - settle
  - renew
---
name: subscription-lapses-and-returns
about: A subscription lapses unpaid, and the customer then pays the open invoice.
subject: subscription
tags: [meaning]
steps:
  - subscribe
  - activate
  - deliver: [subscribe, activate]
  - settle
  - miss_payment
  - lapse
  - deliver: [miss_payment, lapse]
  - settle
  - activate: {as: comeback}
---
name: subscription-other-subscription-ends
about: The customer's other subscription is canceled, and this one stays active.
subject: subscription
tags: [meaning]
steps:
  - subscribe: {as: other-created, on: other}
  - activate: {as: other-paid, on: other}
  - subscribe
  - activate
  - deliver: [other-created, other-paid, subscribe, activate]
  - settle
  - cancel: {on: other}
---
name: subscription-abandoned-signup-expires
about: A first attempt to subscribe expires after the second has become active.
subject: subscription
tags: [meaning]
steps:
  - subscribe: {as: first-try, on: abandoned}
  - subscribe
  - activate
  - deliver: [first-try, subscribe, activate]
  - settle
  - expire: {on: abandoned}
---
name: subscription-old-cancel-after-resubscribing
about: The end of the old subscription arrives after the start of the new one.
subject: subscription
tags: [meaning, reorder]
steps:
  - subscribe
  - activate
  - deliver: [subscribe, activate]
  - settle
  - cancel
  - resubscribe
  - deliver: [resubscribe, cancel]
---
name: subscription-zero-decimal-currency
about: A plan in yen, which has no cents, is paid and renewed.
subject: subscription
tags: [meaning]
currency: jpy
steps:
  - subscribe
  - activate
  - deliver: [subscribe, activate]
  - settle
  - renew
