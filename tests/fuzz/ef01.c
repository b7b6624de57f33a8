// Any bytes and any 0xEF01 packets on the port of the whole application.
//
// The device must send only sound packets, acknowledge each command once, give nothing away and
// change nothing without ef01-manage, and answer the next command whatever came before.
//
// The first byte sets ef01-manage. Each step is then its kind, a size of two bytes, and the bytes.
#include "app.h"
#include "desktop_board.h"
#include "instructions.h"
#include "settings.h"

enum { COMMAND, PACKET, NOISE, PAUSE, LAY_FINGER, STEP_KINDS };
enum { QUIET_MS = RID_FRAME_GAP_MS + 1, MOST_COMMANDS = 24, BLIND = 16 };

static bool in_step; // no half packet can be waiting in the device

// Counts the acknowledgements in what the device sent.
static int check(fuzz_input sent) {
    int acknowledgements = 0;
    ef01_packet packet = {0};
    for (size_t i = 0; i < sent.size; i++) {
        // Bytes outside are a restart's greeting, or the owner's protocol answering noise.
        ef01_progress progress = ef01_packet_add(&packet, sent.data[i]);
        assert(progress != EF01_DAMAGED || !in_step);
        if (progress == EF01_WHOLE) {
            acknowledgements += ef01_packet_is(&packet, EF01_ACKNOWLEDGEMENT);
            assert(ef01_packet_is(&packet, EF01_ACKNOWLEDGEMENT) || ef01_may_manage());
        }
        if (progress == EF01_WHOLE || progress == EF01_DAMAGED) {
            packet.size = 0;
        }
    }
    return acknowledgements;
}

static void send_packet(uint8_t type, fuzz_input payload) {
    if (payload.size == 0 || payload.size > EF01_PAYLOAD_BYTES) {
        return;
    }
    ef01_packet packet;
    memcpy(ef01_packet_payload(&packet), payload.data, payload.size);
    ef01_packet_seal(&packet, ef01_settings_now().address, type, payload.size);
    int acknowledgements = check(desktop_send(packet.bytes, packet.size));
    assert(!in_step || (type == EF01_COMMAND ? acknowledgements == 1 : acknowledgements <= 1));
}

static void power_up(bool manage) {
    desktop_start();
    assert(app_configure(&(rid_config){.ef01 = 1, .ef01_manage = manage}) == RID_STORE_OK);
    app_start();
    in_step = true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_input input = {data, size};
    bool manage = fuzz_number(&input, 1) % 2;
    fuzz_blind_checksums = false;
    power_up(manage);
    for (int commands = 0; input.size > 0 && commands < MOST_COMMANDS;) {
        uint32_t kind = fuzz_number(&input, 1), number = fuzz_number(&input, 2);
        fuzz_input bytes = desktop_take(&input, kind % STEP_KINDS == PAUSE ? 0 : number);
        switch (kind % STEP_KINDS) {
        case COMMAND:
            commands++;
            send_packet(EF01_COMMAND, bytes);
            break;
        case PACKET:
            // So that an altered template gets past its checksum.
            fuzz_blind_checksums = kind / STEP_KINDS == BLIND + EF01_LAST_DATA && in_step;
            send_packet(kind / STEP_KINDS % BLIND, bytes);
            fuzz_blind_checksums = false;
            break;
        case NOISE:
            in_step = false;
            check(desktop_send(bytes.data, bytes.size));
            break;
        case PAUSE:
            check(desktop_wait(4 * number));
            in_step = in_step || 4 * number >= QUIET_MS;
            break;
        default:
            desktop_touch(bytes.data, bytes.size);
        }
    }
    check(desktop_wait(QUIET_MS));
    in_step = true;
    send_packet(EF01_COMMAND, (fuzz_input){(const uint8_t[]){0x1D}, 1});

    rid_store_report report;
    rid_store_describe(&report, app_store);
    assert(manage || (report.fingers == FUZZ_FINGERS && report.deletions == 0));
    return 0;
}
