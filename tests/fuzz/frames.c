// Any bytes and any frames on the port, from someone who holds no key, around the owner's session.
// They must never draw a reply, and the owner's next request must still work.
#include "desktop_board.h"
#include "session.h"

enum { NOISE, FRAME, PAUSE, OWNER, STEP_KINDS };

static rid_frame frame;
static rid_handshake handshake;
static uint32_t sequence;

// The first frame of this kind in what the device sent, or NULL.
static rid_frame *find(rid_kind kind, fuzz_input sent) {
    static rid_parser parser;
    parser.filled = 0;
    while (sent.size > 0) {
        size_t taken = 0;
        rid_parse result = rid_parser_feed(&parser, &taken, sent.data, sent.size);
        desktop_take(&sent, taken);
        assert(result != RID_PARSE_DAMAGED);
        if (result == RID_PARSE_FRAME && parser.frame.header.kind == kind) {
            return &parser.frame;
        }
    }
    return NULL;
}

static fuzz_input send_frame(rid_kind kind, const void *payload, size_t size) {
    rid_header_make(&frame.header, kind, size);
    memcpy(frame.payload, payload, size);
    return desktop_send((const uint8_t *)&frame, rid_frame_close(&frame));
}

static void shake_hands(void) {
    uint8_t key[RID_KEY_BYTES];
    memset(key, DESKTOP_KEY_BYTE, sizeof key);
    rid_hello hello = {RID_KEY_OWNER, {1}};
    rid_frame *answer = find(RID_KIND_CHALLENGE, send_frame(RID_KIND_HELLO, &hello, sizeof hello));
    assert(answer);
    rid_handshake_make(&handshake, (const rid_challenge *)answer->payload, key);
    send_frame(RID_KIND_PROOF, handshake.host_tag, RID_TAG_BYTES);
}

static void ask_as_owner(void) {
    desktop_wait(RID_FRAME_GAP_MS + 1);
    if (sequence == 0) {
        shake_hands();
    }
    rid_envelope envelope = {++sequence, RID_COMMAND_INFO};
    size_t size = rid_seal(&frame, RID_KIND_REQUEST, envelope, 0, &handshake.session);
    rid_frame *reply = find(RID_KIND_REPLY, desktop_send((const uint8_t *)&frame, size));
    assert(reply && rid_unseal(&envelope, &size, reply, &handshake.session));
    assert(envelope.sequence == sequence && envelope.code == RID_REPLY_OK);
    assert(((const rid_info *)rid_body(reply))->fingers == FUZZ_FINGERS);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_input input = {data, size};
    desktop_start();
    sequence = 0;
    while (input.size > 0) {
        uint32_t step = fuzz_number(&input, 1);
        uint32_t number = fuzz_number(&input, 2) % (RID_PAYLOAD_BYTES + 1);
        if (step % STEP_KINDS == OWNER) {
            ask_as_owner();
        } else if (step % STEP_KINDS == PAUSE) {
            desktop_wait(number);
        } else {
            fuzz_input bytes = desktop_take(&input, number);
            fuzz_input sent = step % STEP_KINDS == NOISE
                                  ? desktop_send(bytes.data, bytes.size)
                                  : send_frame(step / STEP_KINDS % 8, bytes.data, bytes.size);
            assert(!find(RID_KIND_REPLY, sent));
        }
    }
    ask_as_owner();
    return 0;
}
