#include "desktop_board.h"

#include <setjmp.h>

#include "app.h"
#include "board.h"
#include "layout.h"
#include "rid_nor.h"
#include "sensor.h"

enum { FLASH_BYTES = LAYOUT_STORE + (2 << 20), FRAME_BYTES = RID_SENSOR_WIDTH * RID_SENSOR_HEIGHT };

const char board_name[] = "desktop";
const bool board_counts_instructions = false;
const char sensor_name[] = RID_SENSOR_NAME;
const rid_sensor sensor_profile = {RID_SENSOR_WIDTH, RID_SENSOR_HEIGHT, RID_SENSOR_DPI, false};
_Alignas(4) uint8_t sensor_frame[FRAME_BYTES];

static _Alignas(4) uint8_t cells[FLASH_BYTES];
static rid_nor nor;
static uint32_t now;
static fuzz_input incoming, finger;
static uint8_t outgoing[1 << 20];
static size_t outgoing_size;
static jmp_buf reboot;

static void furnish(void) {
    rid_pairing pairing;
    memset(&pairing, DESKTOP_KEY_BYTE, sizeof pairing);
    assert(keys_pair(&pairing) == RID_NOTICE_READY);
    fuzz_input model = fuzz_model_file();
    assert(!rid_store_blob_begin(app_store, RID_BLOB_MODEL, (uint32_t)model.size));
    assert(!rid_store_blob_write(app_store, 0, model.data, (uint32_t)model.size));
    assert(!rid_store_blob_commit(app_store, rid_crc32(0, model.data, model.size)));
    for (uint8_t n = 0; n < FUZZ_FINGERS; n++) {
        rid_record record = {
            .id = {n + 1}, .name = "finger", .name_size = 6, .finger = fuzz_finger(n), .number = n};
        assert(!rid_store_add(app_store, NULL, &record, false));
    }
    while (rid_store_step(app_store, app_work)) {
    }
}

void desktop_start(void) {
    static uint8_t *furnished;
    assert(nor.violations == 0);
    now = 0;
    finger.size = 0;
    if (!furnished) {
        memset(cells, 0xff, sizeof cells);
        rid_nor_init(&nor, cells, sizeof cells);
        app_start();
        furnish();
        furnished = fuzz_copy(cells, sizeof cells);
    }
    if (nor.operations > 0) {
        memcpy(cells, furnished, sizeof cells);
        rid_nor_init(&nor, cells, sizeof cells);
    }
    app_start();
}

fuzz_input desktop_send(const uint8_t *data, size_t size) {
    incoming = (fuzz_input){data, size};
    outgoing_size = 0;
    if (setjmp(reboot)) {
        app_start();
    }
    do {
        app_poll();
    } while (incoming.size > 0);
    return (fuzz_input){outgoing, outgoing_size};
}

fuzz_input desktop_wait(uint32_t milliseconds) {
    now += milliseconds;
    return desktop_send(outgoing, 0);
}

void desktop_touch(const uint8_t *pixels, size_t size) {
    finger = (fuzz_input){pixels, size};
}

fuzz_input desktop_take(fuzz_input *input, size_t size) {
    fuzz_input taken = {input->data, size < input->size ? size : input->size};
    input->data += taken.size;
    input->size -= taken.size;
    return taken;
}

size_t board_uart_read(uint8_t *data, size_t size) {
    fuzz_input taken = desktop_take(&incoming, size);
    memcpy(data, taken.data, taken.size);
    return taken.size;
}

void board_uart_write(const uint8_t *data, size_t size) {
    if (size <= sizeof outgoing - outgoing_size) {
        memcpy(outgoing + outgoing_size, data, size);
        outgoing_size += size;
    }
}

bool board_uart_set_baud(uint32_t baud) {
    return baud <= 3000000;
}

uint32_t board_millis(void) {
    return now;
}

void board_idle(uint32_t milliseconds) {
    now += milliseconds;
}

uint32_t board_work_count(void) {
    return 0;
}

void board_entropy(uint8_t *data, size_t size) {
    memset(data, 0, size);
}

const rid_flash *board_flash(void) {
    return &nor.flash;
}

uint32_t board_running_slot(void) {
    return 0;
}

void board_touch_output(bool touched) {
    (void)touched;
}

bool board_wipe_requested(void) {
    return false;
}

void board_feed_watchdog(void) {
}

void board_reboot(void) {
    longjmp(reboot, 1);
}

sensor_status sensor_detect(void) {
    return finger.size > 0 ? SENSOR_OK : SENSOR_NO_FINGER;
}

sensor_status sensor_capture(void) {
    for (size_t i = 0; i < FRAME_BYTES; i++) {
        sensor_frame[i] = finger.size > 0 ? finger.data[i % finger.size] : 255;
    }
    return SENSOR_OK;
}

sensor_status sensor_identify(sensor_chip *chip) {
    *chip = (sensor_chip){0};
    return SENSOR_OK;
}

void sensor_set_gain(uint16_t gain) {
    (void)gain;
}
