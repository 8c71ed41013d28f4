name: subscription-siblings-reversed
about: The events of the creation, and then those of the first payment, arrive last first.
subject: subscription
tags: [reorder]
steps:
  - subscribe
  - activate
  - deliver: {events: [subscribe, activate], order: reverse}
---
name: subscription-activation-overtakes-creation
about: The subscription is reported active before it is reported created.
subject: subscription
tags: [reorder]
steps:
  - subscribe
  - activate
  - deliver: [activate, subscribe]
---
name: subscription-cancel-overtakes-plan-change
about: A change of plan arrives ten minutes after the cancellation that followed it.
subject: subscription
tags: [reorder, delay]
steps:
  - subscribe
  - activate
  - deliver: [subscribe, activate]
  - settle
  - change_plan
  - cancel
  - deliver: cancel
  - wait: 10m
  - deliver: change_plan
---
name: subscription-recovery-overtakes-failure
about: A failed renewal arrives after the retry that paid it.
subject: subscription
tags: [reorder]
steps:
  - subscribe
  - activate
  - deliver: [subscribe, activate]
  - settle
  - miss_payment
  - renew
  - deliver: [renew, miss_payment]
---
name: subscription-failure-overtakes-renewal
about: Last month's renewal arrives after this month's has failed.
subject: subscription
tags: [reorder]
steps:
  - subscribe
  - activate
  - deliver: [subscribe, activate]
  - settle
  - renew
  - miss_payment
  - deliver: [miss_payment, renew]
---
name: subscription-renewals-reversed
about: The second of two renewals arrives before the first.
subject: subscription
tags: [reorder]
steps:
  - subscribe
  - activate
  - deliver: [subscribe, activate]
  - settle
  - renew: {as: first}
  - renew: {as: second}
  - deliver: [second, first]
---
name: subscription-order-creation-cancel-activation
about: The cancellation arrives between the creation and the activation.
subject: subscription
tags: [reorder]
steps:
  - subscribe
  - activate
  - cancel
  - deliver: [subscribe, cancel, activate]
---
name: subscription-order-activation-cancel-creation
about: The creation arrives after the activation and the cancellation.
subject: subscription
tags: [reorder]
steps:
  - subscribe
  - activate
  - cancel
  - deliver: [activate, cancel, subscribe]
---
name: subscription-order-activation-creation-cancel
about: The creation arrives between the activation and the cancellation.
subject: subscription
tags: [reorder]
steps:
  - subscribe
  - activate
  - cancel
  - deliver: [activate, subscribe, cancel]
---
name: subscription-order-cancel-creation-activation
about: The cancellation arrives before any other news of the subscription.
subject: subscription
tags: [reorder]
steps:
  - subscribe
  - activate
  - cancel
  - deliver: [cancel, subscribe, activate]
---
name: subscription-order-cancel-activation-creation
about: The creation, the activation and the cancellation arrive last first.
subject: subscription
tags: [reorder]
steps:
  - subscribe
  - activate
  - cancel
  - deliver: [cancel, activate, subscribe]
---
name: subscription-same-second-in-order
about: A subscription is created and paid within one second, and the news arrives in order.
subject: subscription
tags: [tie]
steps:
  - subscribe
  - activate: {same_time: true}
  - deliver: subscribe
  - settle
  - deliver: activate
---
name: subscription-same-second-reversed
about: A subscription is created and paid within one second, and the activation arrives first.
subject: subscription
tags: [tie, reorder]
steps:
  - subscribe
  - activate: {same_time: true}
  - deliver: [activate, subscribe]
---
name: subscription-same-second-updates-in-order
about: A change of plan and a failed payment share one second, and arrive in order.
subject: subscription
tags: [tie]
steps:
  - subscribe
  - activate
  - deliver: [subscribe, activate]
  - settle
  - change_plan
  - miss_payment: {same_time: true}
  - deliver: change_plan
  - settle
  - deliver: miss_payment
---
name: subscription-same-second-updates-reversed
about: A change of plan and a failed payment share one second, and the failure arrives first.
subject: subscription
tags: [tie, reorder]
steps:
  - subscribe
  - activate
  - deliver: [subscribe, activate]
  - settle
  - change_plan
  - miss_payment: {same_time: true}
  - deliver: [miss_payment, change_plan]
---
name: subscription-hours-late
about: The first news of a subscription arrives three hours after it was paid.
subject: subscription
tags: [delay]
steps:
  - subscribe
  - activate
  - wait: 3h
  - deliver: [subscribe, activate]
