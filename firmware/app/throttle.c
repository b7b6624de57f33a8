// Slows the device down after failed touches. A power cut only restarts the wait.
#include "app.h"
#include "board.h"

enum {
    FREE_FAILURES = 4,    // in a row, with no wait after them
    FIRST_WAIT_MS = 1000, // it doubles with each further failure
    LONGEST_WAIT_MS = 30000,
    MOST_FAILURES = FREE_FAILURES + 6, // reaches the longest wait; more would only wear the flash
};

static uint32_t failures, failed_at;

void throttle_start(void) {
    failures = 0;
    if (app_load(&failures, sizeof failures, APP_SETTING_FAILURES) == RID_STORE_DAMAGED ||
        failures > MOST_FAILURES) {
        failures = MOST_FAILURES;
    }
    failed_at = board_millis();
}

uint32_t app_throttle_wait(void) {
    if (failures <= FREE_FAILURES) {
        return 0;
    }
    uint32_t wait = (uint32_t)FIRST_WAIT_MS << (failures - FREE_FAILURES - 1);
    wait = wait < LONGEST_WAIT_MS ? wait : LONGEST_WAIT_MS;
    uint32_t waited = board_millis() - failed_at;
    return waited < wait ? wait - waited : 0;
}

bool app_throttle_note(bool matched) {
    uint32_t before = failures;
    failures = matched ? 0 : failures + (failures < MOST_FAILURES);
    failed_at = board_millis();
    return failures == before || rid_store_set(app_store, APP_SETTING_FAILURES, &failures,
                                               sizeof failures) == RID_STORE_OK;
}
