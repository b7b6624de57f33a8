// Start-up, the main loop with its background work, and the memory that the commands share.
#include "app.h"

#include <string.h>

#include "board.h"
#include "crypto.h"
#include "ef01.h"
#include "layout.h"
#include "sensor.h"

enum {
    TOUCH_POLL_MS = 50,
    TRANSFER_PAUSE_MS = 250, // other work would slow a transfer, so it waits for a pause
    LOCATE_PAUSE_MS = 5000,
    SETTLE_MS = 300,  // of background work for one request
    LOAN_MS = 120000, // after which an abandoned enrolment or an old frame is wiped
};

rid_store *app_store;
uint32_t app_start_work;
_Alignas(4) uint8_t app_scratch[APP_SCRATCH_BYTES];

static _Alignas(8) uint8_t work_memory[RID_WORK_BYTES];
const rid_work app_work = {work_memory, sizeof work_memory};

static app_user borrower;
static uint32_t borrowed_at, sensed_at;

// The store may write for a long time within one call, so its flash keeps the host waiting.
static bool program_patiently(void *context, uint32_t offset, const uint8_t *bytes, uint32_t size) {
    app_busy();
    return board_flash()->program(context, offset, bytes, size);
}

static bool erase_patiently(void *context, uint32_t offset) {
    app_busy();
    return board_flash()->erase(context, offset);
}

static bool open_store(void) {
    static rid_store_memory memory;
    static rid_flash flash;
    static rid_store_config config;
    flash = *board_flash();
    flash.program = program_patiently;
    flash.erase = erase_patiently;
    config = (rid_store_config){&flash, LAYOUT_STORE, flash.size - LAYOUT_STORE, NULL};
    rid_store_status status = rid_store_open(&app_store, &memory, &config);
    if (board_wipe_requested()) {
        status = rid_store_reset(app_store);
    }
    return status == RID_STORE_OK;
}

void app_start(void) {
    borrower = APP_USER_NONE;
    port_start();
    keys_start(open_store());
    random_start();
    config_start();
    throttle_start();
    ef01_start();
    app_start_work = board_work_count();
}

bool app_borrow(app_user user) {
    bool undisturbed = borrower == user;
    borrower = user;
    borrowed_at = board_millis();
    return undisturbed;
}

const rid_model *app_model(void) {
    return rid_store_model(app_store);
}

rid_store_status app_load(void *value, size_t size, uint8_t key) {
    const uint8_t *stored = NULL;
    size_t stored_size = 0;
    rid_store_status status = rid_store_setting(&stored, &stored_size, app_store, key);
    if (status != RID_STORE_OK) {
        return status;
    }
    if (stored_size != size) {
        return RID_STORE_DAMAGED;
    }
    memcpy(value, stored, size);
    return RID_STORE_OK;
}

static void end_idle_loan(void) {
    uint32_t limit = borrower == APP_USER_LOCATE ? LOCATE_PAUSE_MS : LOAN_MS;
    if (borrower != APP_USER_NONE && board_millis() - borrowed_at > limit) {
        rid_wipe(sensor_frame, sensor_frame_bytes());
        rid_wipe(app_scratch, sizeof app_scratch);
        rid_wipe(work_memory, sizeof work_memory);
        borrower = APP_USER_NONE;
    }
}

void app_poll(void) {
    bool received = port_poll();
    bool quiet = port_quiet_time() > TRANSFER_PAUSE_MS;
    if (quiet && board_millis() - sensed_at >= TOUCH_POLL_MS) {
        board_touch_output(sensor_detect() == SENSOR_OK);
        sensed_at = board_millis();
    }
    if (received) {
        return;
    }
    end_idle_loan();
    if (!quiet || borrower == APP_USER_LOCATE || !rid_store_step(app_store, app_work)) {
        board_idle(TOUCH_POLL_MS);
    }
}

rid_reply command_settle(app_call *call) {
    bool fully = call->body[0] == 1;
    uint32_t start = board_millis();
    rid_backlog backlog = {.more = true};
    for (;;) {
        rid_store_report report;
        rid_store_describe(&report, app_store);
        backlog.waiting = report.waiting;
        backlog.more = backlog.more && (fully || report.waiting > 0);
        if (!backlog.more || board_millis() - start >= SETTLE_MS) {
            app_reply(call, &backlog, sizeof backlog);
            return RID_REPLY_OK;
        }
        backlog.more = rid_store_step(app_store, app_work);
    }
}
