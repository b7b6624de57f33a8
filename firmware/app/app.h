// The device application: its state, and what a command or another protocol may build on.
#ifndef APP_H
#define APP_H

#include "protocol.h"
#include "ridgeid.h"

enum {
    APP_SCRATCH_BYTES = 7 * 5120,
};

// Who last borrowed the frame, the scratch area and the work memory.
typedef enum {
    APP_USER_NONE,
    APP_USER_HOST, // frames from the host, and identification
    APP_USER_ENROLMENT,
    APP_USER_EF01,
    APP_USER_LOCATE,
} app_user;

// A request, and room for its reply. Both are aligned to 4 bytes, and they do not overlap.
typedef struct {
    const uint8_t *body;
    size_t size;
    uint8_t *reply; // RID_BODY_BYTES of room
    size_t reply_size;
    uint8_t key_number;
} app_call;

typedef rid_reply app_command(app_call *call);

extern uint8_t app_scratch[APP_SCRATCH_BYTES]; // aligned to 4
extern const rid_work app_work;

// Borrows the frame, the scratch area and the work memory. True if they still hold what this user
// left there; false if someone else has had them since.
bool app_borrow(app_user user);

const rid_model *app_model(void);
bool app_paired(void);

// Random bytes that never repeat, even across power cuts. False if the flash fails.
bool app_random(uint8_t *data, size_t size);

// The owner's key, RID_KEY_BYTES long.
const uint8_t *app_owner_key(void);

// Milliseconds until the next live touch may be judged; 0 for now.
uint32_t app_throttle_wait(void);
// Records a judged touch durably. Call it before answering; false if the flash fails.
bool app_throttle_note(bool matched);

// Tells a waiting host that the work goes on, and feeds the watchdog. Call it in long loops.
void app_busy(void);

// Restarts the device once the current reply has been sent.
void app_reboot_after_reply(void);

#endif
