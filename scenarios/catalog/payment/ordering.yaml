name: siblings-reversed
about: The events of one payment arrive last first.
subject: payment
tags: [reorder]
steps:
  - pay
  - deliver: {events: pay, order: reverse}
---
name: capture-overtakes-authorization
about: The capture arrives first, and the authorization limps in ten minutes later, twice.
subject: payment
tags: [reorder, duplicate, delay]
steps:
  - authorize
  - capture
  - deliver: capture
  - settle
  - wait: 10m
  - deliver: {events: authorize, copies: 2}
---
name: success-overtakes-processing
about: A delayed payment's success arrives before the news that it had begun.
subject: payment
tags: [reorder]
steps:
  - initiate
  - pay
  - deliver: [pay, initiate]
---
name: success-overtakes-decline
about: A card is declined and the next one works, but the decline arrives last.
subject: payment
tags: [reorder]
steps:
  - decline
  - pay
  - deliver: [pay, decline]
---
name: dispute-overtakes-payment
about: A dispute arrives before the payment it is about.
subject: payment
tags: [reorder]
steps:
  - pay
  - dispute
  - deliver: [dispute, pay]
---
name: order-processing-refund-success
about: A refund arrives between the start of a delayed payment and its success.
subject: payment
tags: [reorder, refund]
steps:
  - initiate
  - pay
  - refund
  - deliver: [initiate, refund, pay]
---
name: order-success-refund-processing
about: The start of a delayed payment arrives after its success and its refund.
subject: payment
tags: [reorder, refund]
steps:
  - initiate
  - pay
  - refund
  - deliver: [pay, refund, initiate]
---
name: order-success-processing-refund
about: The start of a delayed payment arrives between its success and its refund.
subject: payment
tags: [reorder, refund]
steps:
  - initiate
  - pay
  - refund
  - deliver: [pay, initiate, refund]
---
name: order-refund-processing-success
about: A refund arrives before any news of its payment.
subject: payment
tags: [reorder, refund]
steps:
  - initiate
  - pay
  - refund
  - deliver: [refund, initiate, pay]
---
name: order-refund-success-processing
about: A delayed payment, its success and its refund arrive last first.
subject: payment
tags: [reorder, refund]
steps:
  - initiate
  - pay
  - refund
  - deliver: [refund, pay, initiate]
---
name: same-second-in-order
about: A payment starts and succeeds within one second, and the news arrives in order.
subject: payment
tags: [tie]
steps:
  - initiate
  - pay: {same_time: true}
  - deliver: initiate
  - settle
  - deliver: pay
---
name: same-second-reversed
about: A payment starts and succeeds within one second, and the success arrives first.
subject: payment
tags: [tie, reorder]
steps:
  - initiate
  - pay: {same_time: true}
  - deliver: [pay, initiate]
---
name: payment-hours-late
about: The first news of a payment arrives three hours after it was made.
subject: payment
tags: [delay]
steps:
  - pay
  - wait: 3h
  - deliver: pay
