name: partial-refund-keeps-the-ticket
about: A customer gets a fee back, and Stripe then repeats the payment. The one ticket stays.
subject: payment
tags: [duplicate]
steps:
  - pay
  - deliver: pay
  - settle
  - refund: {amount: 10%}
  - deliver: refund
  - deliver: {events: pay, copies: 3, together: true}
  - expect: {effects: {ticket: 1}}
