name: forged-unsigned
about: A payment is claimed with no signature, and the real one follows.
subject: payment
tags: [forgery]
steps:
  - deliver: {events: pay, forge: unsigned}
  - pay
---
name: forged-wrong-key
about: A payment is claimed under the wrong key, and the real one follows.
subject: payment
tags: [forgery]
steps:
  - deliver: {events: pay, forge: wrong_key}
  - pay
---
name: forged-empty-key
about: A payment is claimed under an empty key, as if the secret were unset, and the real one follows.
subject: payment
tags: [forgery]
steps:
  - deliver: {events: pay, forge: empty_key}
  - pay
---
name: forged-tampered
about: A payment is claimed in a body that was altered after signing, and the real one follows.
subject: payment
tags: [forgery]
steps:
  - deliver: {events: pay, forge: tampered}
  - pay
---
name: forged-truncated
about: A payment is claimed with a signature that is cut short, and the real one follows.
subject: payment
tags: [forgery]
steps:
  - deliver: {events: pay, forge: truncated}
  - pay
---
name: forged-stale
about: A payment is claimed with a signature that is too old, and the real one follows.
subject: payment
tags: [forgery]
steps:
  - deliver: {events: pay, forge: stale}
  - pay
---
name: forged-refund
about: A refund that never happened is signed with the wrong key.
subject: payment
tags: [forgery, refund]
steps:
  - pay
  - deliver: pay
  - settle
  - deliver: {events: refund, forge: wrong_key}
