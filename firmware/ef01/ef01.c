// The port: packets in, one timely acknowledgement out.
#include "ef01.h"

#include "app.h"
#include "board.h"
#include "buffers.h"
#include "instructions.h"
#include "settings.h"
#include "transfer.h"

enum {
    // Clients wait a second. After that, some take a reply for the answer to their next command,
    // and read a plain "OK" as a match on slot 10. So a reply is on time or not sent at all.
    DEADLINE_MS = 900,
    GAP_MS = 200, // of silence, after which half a packet is an error
};

static struct {
    bool on;
    ef01_packet packet;
    uint32_t last_byte_at;
    uint32_t caught_up_at; // whatever is waiting in the UART was sent after this moment
} port;

uint32_t ef01_time_left(void) {
    uint32_t spent = board_millis() - port.caught_up_at;
    return spent < DEADLINE_MS ? DEADLINE_MS - spent : 0;
}

void ef01_send(ef01_packet *packet, ef01_type type, size_t payload_size) {
    ef01_packet_seal(packet, ef01_settings_now().address, type, payload_size);
    board_uart_write(packet->bytes, packet->size);
    board_feed_watchdog();
}

static bool acknowledge(ef01_packet *reply, size_t payload_size) {
    if (!ef01_time_left()) {
        return false;
    }
    port.caught_up_at = board_millis();
    ef01_send(reply, EF01_ACKNOWLEDGEMENT, payload_size);
    return true;
}

static void forget(void) {
    port.packet.size = 0;
    ef01_transfer_close();
    ef01_buffers_forget();
    ef01_lock();
}

void ef01_restart(void) {
    forget();
    board_uart_write(&(uint8_t){EF01_READY}, 1);
}

static void borrow_memory(void) {
    if (!app_borrow(APP_USER_EF01)) {
        ef01_transfer_spoil();
        ef01_buffers_forget();
    }
}

static void take_command(void) {
    ef01_transfer_close();
    if (!ef01_time_left()) {
        return;
    }
    borrow_memory();
    ef01_packet reply = {0};
    ef01_call call = {0};
    size_t size = ef01_run(ef01_packet_payload(&reply), &call, ef01_packet_payload(&port.packet),
                           ef01_packet_payload_size(&port.packet));
    if (acknowledge(&reply, size) && call.then) {
        call.then();
    }
}

static void take_data(bool last) {
    if (ef01_transfer_open()) {
        borrow_memory();
        ef01_transfer_take(ef01_packet_payload(&port.packet),
                           ef01_packet_payload_size(&port.packet), last);
        port.caught_up_at = board_millis(); // the client is still sending, not waiting
    }
}

static void take_damaged(void) {
    if (ef01_transfer_open() && !ef01_packet_is(&port.packet, EF01_COMMAND)) {
        ef01_transfer_spoil(); // data is never acknowledged: the next use of the buffer fails
        return;
    }
    ef01_transfer_close();
    ef01_packet reply = {0};
    *ef01_packet_payload(&reply) = EF01_BAD_PACKET;
    acknowledge(&reply, 1);
}

static void take_packet(bool whole) {
    const ef01_packet *packet = &port.packet;
    if (!ef01_packet_may_be_for(packet, ef01_settings_now().address) ||
        (whole && ef01_packet_is(packet, EF01_ACKNOWLEDGEMENT))) {
        // Another module's, or an echo of our own.
    } else if (whole && ef01_packet_is(packet, EF01_COMMAND)) {
        take_command();
    } else if (whole && ef01_packet_is(packet, EF01_DATA)) {
        take_data(false);
    } else if (whole && ef01_packet_is(packet, EF01_LAST_DATA)) {
        take_data(true);
    } else {
        take_damaged();
    }
    port.packet.size = 0;
}

// Follows the owner's configuration.
static bool is_on(void) {
    bool on = ef01_enabled();
    if (port.on && !on) {
        forget();
        ef01_settings_reset(); // the way out of a forgotten password or address
    }
    return port.on = on;
}

void ef01_start(void) {
    port.on = ef01_enabled();
    port.caught_up_at = board_millis();
    if (port.on) {
        board_uart_set_baud(app_resting_baud());
        ef01_restart();
    }
}

bool ef01_receive(uint8_t byte) {
    if (!is_on()) {
        return false;
    }
    ef01_progress progress = ef01_packet_add(&port.packet, byte);
    if (progress == EF01_WHOLE || progress == EF01_DAMAGED) {
        take_packet(progress == EF01_WHOLE);
    }
    port.last_byte_at = board_millis();
    return progress != EF01_OUTSIDE;
}

void ef01_poll(void) {
    uint32_t now = board_millis();
    if (is_on() && port.packet.size && now - port.last_byte_at >= GAP_MS) {
        port.caught_up_at = port.last_byte_at;
        take_packet(false);
    }
    port.caught_up_at = now;
}
