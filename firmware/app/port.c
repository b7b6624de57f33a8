// The device's end of the link: frames in, the handshake, one session, replies out.
#include <string.h>

#include "app.h"
#include "board.h"
#include "ef01.h"
#include "session.h"

_Static_assert((int)RID_START_BAUD == (int)BOARD_START_BAUD, "the host must find a new device");

static struct {
    rid_parser parser;
    uint32_t received_at, requested_at, transferred_at, noticed_at;
    uint32_t baud, raised_baud;
    bool serving, reboot;

    // A handshake does not disturb the session until it has been proved.
    rid_challenge challenge;
    rid_handshake handshake;
    bool challenged;

    rid_session session;
    bool in_session;
    uint8_t key_number;
    uint32_t sequence; // of the last request
    rid_frame reply;   // to that request, kept in case it is asked again
    size_t reply_size;
} port;

static void send(rid_kind kind, const void *payload, size_t size) {
    struct {
        rid_header header;
        uint8_t rest[sizeof(rid_challenge) + RID_CRC_BYTES];
    } frame;
    rid_header_make(&frame.header, kind, size);
    memcpy(frame.rest, payload, size);
    board_uart_write((const uint8_t *)&frame, rid_frame_close(&frame));
}

static void notify(rid_notice notice) {
    uint8_t code = (uint8_t)notice;
    send(RID_KIND_NOTICE, &code, sizeof code);
    port.noticed_at = board_millis();
}

static void keep_host_waiting(void) {
    if (board_millis() - port.noticed_at >= RID_BUSY_MS) {
        notify(RID_NOTICE_BUSY);
    }
}

void app_busy(void) {
    board_feed_watchdog();
    if (port.serving) {
        keep_host_waiting();
    }
}

void app_reboot_after_reply(void) {
    port.reboot = true;
}

static bool make_challenge(const rid_hello *hello) {
    // An unused key number gets a key that nobody has, and so looks like any wrong key.
    uint8_t stand_in[RID_KEY_BYTES];
    if (!app_random(port.challenge.nonce, RID_NONCE_BYTES) ||
        !app_random(stand_in, sizeof stand_in)) {
        return false;
    }
    const uint8_t *key = keys_find(hello->key_number);
    port.challenge.hello = *hello;
    memcpy(port.challenge.device_id, keys_device_id(), RID_DEVICE_ID_BYTES);
    rid_handshake_make(&port.handshake, &port.challenge, key ? key : stand_in);
    memcpy(port.challenge.tag, port.handshake.device_tag, RID_TAG_BYTES);
    return true;
}

static void on_hello(const rid_hello *hello) {
    if (!app_paired()) {
        notify(keys_state());
        return;
    }
    bool repeated = port.challenged && memcmp(hello, &port.challenge.hello, sizeof *hello) == 0;
    port.challenged = repeated || make_challenge(hello);
    if (port.challenged) {
        send(RID_KIND_CHALLENGE, &port.challenge, sizeof port.challenge);
    } else {
        notify(RID_NOTICE_FLASH_FAULT);
    }
}

static void on_proof(const uint8_t *tag) {
    bool proved = rid_equal(tag, port.handshake.host_tag, RID_TAG_BYTES);
    if (proved && port.challenged) {
        port.challenged = false; // so that a replayed proof cannot rewind the sequence
        port.session = port.handshake.session;
        port.key_number = port.challenge.hello.key_number;
        port.sequence = 0;
        port.reply_size = 0;
        port.in_session = true;
    }
    notify(proved && port.in_session ? RID_NOTICE_READY : RID_NOTICE_NO_SESSION);
}

static void on_request(rid_frame *frame) {
    rid_envelope envelope;
    app_call call = {rid_body(frame), 0, rid_body(&port.reply), 0, port.key_number};
    if (!port.in_session || !rid_unseal(&envelope, &call.size, frame, &port.session)) {
        notify(RID_NOTICE_NO_SESSION);
        return;
    }
    if (envelope.sequence > port.sequence) {
        port.sequence = envelope.sequence;
        port.challenged = false; // it may rest on a key that this request revokes
        envelope.code = app_dispatch(envelope.code, &call);
        port.reply_size =
            rid_seal(&port.reply, RID_KIND_REPLY, envelope, call.reply_size, &port.session);
    }
    if (envelope.sequence == port.sequence) {
        board_uart_write((const uint8_t *)&port.reply, port.reply_size);
        port.requested_at = board_millis();
        if (call.size > 0) { // polls have no body
            port.transferred_at = port.requested_at;
        }
    }
}

static void on_frame(rid_frame *frame) {
    rid_kind kind = frame->header.kind;
    size_t size = frame->header.size;
    if (kind == RID_KIND_NOTICE || kind == RID_KIND_CHALLENGE || kind == RID_KIND_REPLY) {
        return; // an echo of our own, which an answer would keep going round
    }
    if (frame->header.version != RID_PROTOCOL_VERSION) {
        notify(RID_NOTICE_WRONG_VERSION);
    } else if (kind == RID_KIND_HELLO && size == sizeof(rid_hello)) {
        on_hello((const rid_hello *)frame->payload);
    } else if (kind == RID_KIND_PROOF && size == RID_TAG_BYTES) {
        on_proof(frame->payload);
    } else if (kind == RID_KIND_PAIR && size == sizeof(rid_pairing)) {
        notify(keys_pair((const rid_pairing *)frame->payload));
    } else if (kind == RID_KIND_REQUEST) {
        on_request(frame);
    } else {
        notify(RID_NOTICE_DAMAGED);
    }
}

// Gives how many bytes it took.
static size_t receive(const uint8_t *data, size_t size) {
    if (rid_parser_idle(&port.parser)) {
        if (ef01_receive(*data)) {
            return 1;
        }
        size = 1;
        port.noticed_at = board_millis();
    }
    size_t taken = 0;
    rid_parse result = rid_parser_feed(&port.parser, &taken, data, size);
    if (result == RID_PARSE_FRAME) {
        port.serving = true;
        on_frame(&port.parser.frame);
        port.serving = false;
        rid_wipe(port.parser.frame.payload, port.parser.frame.header.size);
    } else if (result == RID_PARSE_DAMAGED) {
        notify(RID_NOTICE_DAMAGED);
    } else if (port.parser.filled > sizeof(rid_header)) {
        keep_host_waiting(); // a long frame on a slow line
    }
    return taken;
}

static void follow_baud(void) {
    bool receiving = port.parser.filled > sizeof(rid_header);
    if (!receiving && board_millis() - port.requested_at > RID_BAUD_FALLBACK_MS) {
        port.raised_baud = 0;
    }
    uint32_t wanted = port.raised_baud ? port.raised_baud : app_resting_baud();
    if (wanted != port.baud && board_uart_set_baud(wanted)) {
        port.baud = wanted;
    }
}

void port_start(void) {
    memset(&port, 0, sizeof port);
    port.baud = BOARD_START_BAUD;
}

bool port_poll(void) {
    follow_baud();
    uint8_t data[256];
    size_t size = board_uart_read(data, sizeof data);
    if (size == 0) {
        ef01_poll();
    }
    for (size_t done = 0; done < size;) {
        done += receive(data + done, size - done);
    }
    if (size > 0) {
        port.received_at = board_millis();
    } else if (board_millis() - port.received_at > RID_FRAME_GAP_MS) {
        if (port.parser.filled >= sizeof(rid_header)) {
            notify(RID_NOTICE_DAMAGED);
        }
        port.parser.filled = 0;
    }
    if (port.reboot) {
        board_reboot();
    }
    return size > 0;
}

uint32_t port_quiet_time(void) {
    return rid_parser_idle(&port.parser) ? board_millis() - port.transferred_at : 0;
}

uint32_t port_baud(void) {
    return port.baud;
}

rid_reply command_set_baud(app_call *call) {
    uint32_t baud = app_argument(call);
    if (baud != 0 && baud < RID_BAUD_STEP) {
        return RID_REPLY_MALFORMED;
    }
    port.raised_baud = baud;
    return RID_REPLY_OK;
}
