#include "session.h"

#include <string.h>

static void make_tag(uint8_t *tag, const uint8_t *key, const void *data, size_t size) {
    uint8_t whole[RID_HMAC_BYTES];
    rid_hmac(whole, key, data, size);
    memcpy(tag, whole, RID_TAG_BYTES);
}

void rid_handshake_make(rid_handshake *handshake, const rid_challenge *challenge,
                        const uint8_t *key) {
    uint8_t derived[RID_HMAC_BYTES];

    // The two tagged messages differ in length, so neither can stand in for the other.
    rid_hello proved = {.key_number = challenge->hello.key_number};
    memcpy(proved.nonce, challenge->nonce, sizeof proved.nonce);
    rid_derive(derived, key, "authenticate");
    make_tag(handshake->device_tag, derived, challenge, offsetof(rid_challenge, tag));
    make_tag(handshake->host_tag, derived, &proved, sizeof proved);

    rid_derive(derived, key, "session");
    rid_hmac(derived, derived, challenge->nonce, sizeof challenge->nonce);
    rid_derive(handshake->session.encryption_key, derived, "encrypt");
    rid_derive(handshake->session.tag_key, derived, "tag");
    rid_wipe(derived, sizeof derived);
}

uint8_t *rid_body(rid_frame *frame) {
    return frame->payload + sizeof(rid_envelope);
}

// The kind and the sequence give each message of a session its own key stream.
static void apply_cipher(rid_frame *frame, size_t body_size, const rid_session *session) {
    const size_t clear = offsetof(rid_envelope, code);
    uint8_t counter[RID_AES_BYTES] = {frame->header.kind};
    memcpy(counter + 4, frame->payload, clear);
    rid_aes_ctr(frame->payload + clear, sizeof(rid_envelope) - clear + body_size, counter,
                session->encryption_key);
}

static void tag_frame(uint8_t *tag, const rid_frame *frame, const rid_session *session) {
    make_tag(tag, session->tag_key, frame, sizeof(rid_header) + frame->header.size - RID_TAG_BYTES);
}

size_t rid_seal(rid_frame *frame, rid_kind kind, rid_envelope envelope, size_t body_size,
                const rid_session *session) {
    rid_header_make(&frame->header, kind, sizeof envelope + body_size + RID_TAG_BYTES);
    memcpy(frame->payload, &envelope, sizeof envelope);
    apply_cipher(frame, body_size, session);
    tag_frame(rid_body(frame) + body_size, frame, session);
    return rid_frame_close(frame);
}

bool rid_unseal(rid_envelope *envelope, size_t *body_size, rid_frame *frame,
                const rid_session *session) {
    if (frame->header.size < sizeof *envelope + RID_TAG_BYTES) {
        return false;
    }
    *body_size = frame->header.size - sizeof *envelope - RID_TAG_BYTES;
    uint8_t tag[RID_TAG_BYTES];
    tag_frame(tag, frame, session);
    if (!rid_equal(tag, rid_body(frame) + *body_size, sizeof tag)) {
        return false;
    }
    apply_cipher(frame, *body_size, session);
    memcpy(envelope, frame->payload, sizeof *envelope);
    return true;
}
