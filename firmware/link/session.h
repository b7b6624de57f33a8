// The handshake (AKEP2, of Bellare and Rogaway), and the sealed messages that follow it. Both ends
// of the link use this.
#ifndef SESSION_H
#define SESSION_H

#include "crypto.h"
#include "frame.h"

typedef struct {
    uint8_t encryption_key[RID_HMAC_BYTES]; // AES takes the first half
    uint8_t tag_key[RID_HMAC_BYTES];
} rid_session;

// What a challenge leads to, for whoever holds the key.
typedef struct {
    uint8_t device_tag[RID_TAG_BYTES]; // belongs in the challenge
    uint8_t host_tag[RID_TAG_BYTES];   // the host's proof
    rid_session session;
} rid_handshake;

// Reads all of the challenge but its tag.
void rid_handshake_make(rid_handshake *handshake, const rid_challenge *challenge,
                        const uint8_t *key);

// Where a request or a reply has its body. It is aligned to 4 bytes.
uint8_t *rid_body(rid_frame *frame);

// Makes a whole frame around the body that is in place, and gives its size.
size_t rid_seal(rid_frame *frame, rid_kind kind, rid_envelope envelope, size_t body_size,
                const rid_session *session);

// Checks the tag, and only then decrypts in place. The caller checks the kind and the sequence.
bool rid_unseal(rid_envelope *envelope, size_t *body_size, rid_frame *frame,
                const rid_session *session);

#endif
