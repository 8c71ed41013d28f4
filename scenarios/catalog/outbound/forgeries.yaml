name: outbound-forged-unsigned
about: A delivery is claimed with no signature, and the real one follows.
subject: outbound
tags: [forgery]
steps:
  - sent
  - deliver: sent
  - deliver: {events: delivered, forge: unsigned}
  - delivered
---
name: outbound-forged-wrong-key
about: A delivery is claimed under the wrong key, and the real one follows.
subject: outbound
tags: [forgery]
steps:
  - sent
  - deliver: sent
  - deliver: {events: delivered, forge: wrong_key}
  - delivered
---
name: outbound-forged-empty-key
about: A delivery is claimed under an empty key, as if the secret were unset, and the real one follows.
subject: outbound
tags: [forgery]
steps:
  - sent
  - deliver: sent
  - deliver: {events: delivered, forge: empty_key}
  - delivered
---
name: outbound-forged-tampered
about: A delivery is claimed in a body that was altered after signing, and the real one follows.
subject: outbound
tags: [forgery]
steps:
  - sent
  - deliver: sent
  - deliver: {events: delivered, forge: tampered}
  - delivered
---
name: outbound-forged-truncated
about: A delivery is claimed with a signature that is cut short, and the real one follows.
subject: outbound
tags: [forgery]
steps:
  - sent
  - deliver: sent
  - deliver: {events: delivered, forge: truncated}
  - delivered
---
name: outbound-forged-stale
about: A delivery is claimed with a signature that is too old, and the real one follows.
subject: outbound
tags: [forgery]
steps:
  - sent
  - deliver: sent
  - deliver: {events: delivered, forge: stale}
  - delivered
---
name: outbound-forged-failure
about: A failure that never happened is signed with the wrong key, and the message is then delivered.
subject: outbound
tags: [forgery]
steps:
  - sent
  - deliver: sent
  - deliver: {events: failed, forge: wrong_key}
  - delivered
