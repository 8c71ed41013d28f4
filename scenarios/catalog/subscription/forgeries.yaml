name: subscription-forged-unsigned
about: An activation is claimed with no signature, and the real one follows.
subject: subscription
tags: [forgery]
steps:
  - subscribe
  - deliver: subscribe
  - deliver: {events: activate, forge: unsigned}
  - activate
---
name: subscription-forged-wrong-key
about: An activation is claimed under the wrong key, and the real one follows.
subject: subscription
tags: [forgery]
steps:
  - subscribe
  - deliver: subscribe
  - deliver: {events: activate, forge: wrong_key}
  - activate
---
name: subscription-forged-empty-key
about: An activation is claimed under an empty key, as if the secret were unset, and the real one follows.
subject: subscription
tags: [forgery]
steps:
  - subscribe
  - deliver: subscribe
  - deliver: {events: activate, forge: empty_key}
  - activate
---
name: subscription-forged-tampered
about: An activation is claimed in a body that was altered after signing, and the real one follows.
subject: subscription
tags: [forgery]
steps:
  - subscribe
  - deliver: subscribe
  - deliver: {events: activate, forge: tampered}
  - activate
---
name: subscription-forged-truncated
about: An activation is claimed with a signature that is cut short, and the real one follows.
subject: subscription
tags: [forgery]
steps:
  - subscribe
  - deliver: subscribe
  - deliver: {events: activate, forge: truncated}
  - activate
---
name: subscription-forged-stale
about: An activation is claimed with a signature that is too old, and the real one follows.
subject: subscription
tags: [forgery]
steps:
  - subscribe
  - deliver: subscribe
  - deliver: {events: activate, forge: stale}
  - activate
---
name: subscription-forged-cancel
about: A cancellation that never happened is signed with the wrong key.
subject: subscription
tags: [forgery]
steps:
  - subscribe
  - activate
  - deliver: [subscribe, activate]
  - settle
  - deliver: {events: cancel, forge: wrong_key}
