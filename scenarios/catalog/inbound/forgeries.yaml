name: inbound-forged-unsigned
about: A message is claimed with no signature, and a real one follows.
subject: inbound
tags: [forgery]
steps:
  - deliver: {events: message, forge: unsigned}
  - message
---
name: inbound-forged-wrong-key
about: A message is claimed under the wrong key, and a real one follows.
subject: inbound
tags: [forgery]
steps:
  - deliver: {events: message, forge: wrong_key}
  - message
---
name: inbound-forged-empty-key
about: A message is claimed under an empty key, as if the secret were unset, and a real one follows.
subject: inbound
tags: [forgery]
steps:
  - deliver: {events: message, forge: empty_key}
  - message
---
name: inbound-forged-tampered
about: A message is claimed in a body that was altered after signing, and a real one follows.
subject: inbound
tags: [forgery]
steps:
  - deliver: {events: message, forge: tampered}
  - message
---
name: inbound-forged-truncated
about: A message is claimed with a signature that is cut short, and a real one follows.
subject: inbound
tags: [forgery]
steps:
  - deliver: {events: message, forge: truncated}
  - message
---
name: inbound-forged-stale
about: A message is claimed with a signature that is too old, and a real one follows.
subject: inbound
tags: [forgery]
steps:
  - deliver: {events: message, forge: stale}
  - message
---
name: inbound-forged-in-conversation
about: A message signed with the wrong key is slipped into a real conversation.
subject: inbound
tags: [forgery]
steps:
  - message: {as: first}
  - deliver: first
  - settle
  - deliver: {events: message, forge: wrong_key}
  - message: {as: second}
