// The device application: its state, and what a command or another protocol may build on.
#ifndef APP_H
#define APP_H

#include "protocol.h"
#include "rid_store.h"
#include "ridgeid.h"

enum {
    APP_SCRATCH_BYTES = 7 * RID_TEMPLATE_BYTES + RID_VIEW_BYTES,
};

// Keys in the store's settings.
enum {
    APP_SETTING_EPOCH = 0, // uint32_t: power-ups that drew random numbers. It survives a reset
    APP_SETTING_PAIRING = RID_STORE_KEPT_SETTINGS, // rid_pairing
    APP_SETTING_CONTROLLERS,                       // their keys, in order
    APP_SETTING_CONFIG,                            // rid_config
    APP_SETTING_FAILURES,                          // uint32_t: failed touches in a row
    APP_SETTING_EF01,                              // and those after it
};

// Who last borrowed the frame, the scratch area and the work memory.
typedef enum {
    APP_USER_NONE,
    APP_USER_HOST, // frames to and from the host
    APP_USER_TOUCH,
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

// ---- app.c: the life of the device

extern rid_store *app_store;
extern uint8_t app_scratch[APP_SCRATCH_BYTES]; // aligned to 4
extern const rid_work app_work;
extern uint32_t app_start_work; // board_work_count when app_start was done

void app_start(void);
// Serves what has arrived, then does one piece of background work or sleeps.
void app_poll(void);

// Borrows the frame, the scratch area and the work memory. True if they still hold what this user
// left there; false if someone else has had them since, or if they were wiped for lying idle.
// Background work also uses the work memory, except while APP_USER_LOCATE is active.
bool app_borrow(app_user user);

// NULL until the owner's host has sent one.
const rid_model *app_model(void);

// Copies a setting of this size, or else leaves `value` as it is.
rid_store_status app_load(void *value, size_t size, uint8_t key);

// ---- commands.c

rid_reply app_dispatch(uint32_t command, app_call *call);

// Appends to the reply.
void app_reply(app_call *call, const void *data, size_t size);
// The number with which a body starts.
uint32_t app_argument(const app_call *call);

// What to reply after a call to the store, or to the sensor.
rid_reply app_store_reply(rid_store_status status);
rid_reply app_sensor_reply(int status);

// ---- port.c: the serial port

void port_start(void);
// False if nothing had arrived.
bool port_poll(void);
// Milliseconds since the last request that was more than a poll; 0 while a frame arrives.
uint32_t port_quiet_time(void);
uint32_t port_baud(void);

// Tells a waiting host that the work goes on, and feeds the watchdog. Call it in long loops.
void app_busy(void);
// Restarts the device once the current reply has been sent.
void app_reboot_after_reply(void);

// ---- keys.c

void keys_start(bool store_readable);
// RID_NOTICE_READY if paired, RID_NOTICE_UNPAIRED, or RID_NOTICE_FLASH_FAULT if the keys are lost.
rid_notice keys_state(void);
rid_notice keys_pair(const rid_pairing *offer);
const uint8_t *keys_device_id(void);
const uint8_t *keys_seed(void);
// RID_KEY_BYTES, or NULL if that number is not in use.
const uint8_t *keys_find(uint32_t key_number);

bool app_paired(void);
const uint8_t *app_owner_key(void);

// ---- random.c

void random_start(void);
// Random bytes that never repeat, even across power cuts. False if the flash fails.
bool app_random(uint8_t *data, size_t size);

// ---- config.c

void config_start(void);
const rid_config *app_config(void);
// Durable. A new rate takes effect after the current reply.
rid_store_status app_configure(const rid_config *changed);
uint32_t app_resting_baud(void);

// ---- throttle.c

void throttle_start(void);
// Milliseconds until the next live touch may be judged; 0 for now.
uint32_t app_throttle_wait(void);
// Records a judged touch durably. Call it before answering; false if the flash fails.
bool app_throttle_note(bool matched);

// ---- identify.c

// Fills the frame if a finger is on the sensor. Gives a sensor_status.
int app_capture(app_user user);

// ---- fingers.c

// Stores a finger that was enrolled here, under a new id; it waits to be indexed. It replaces the
// finger that has its number, which may be RID_STORE_ANY_NUMBER. `slot` may be NULL.
rid_store_status app_add_finger(uint16_t *slot, const char *name, size_t name_size, uint16_t number,
                                rid_template finger);
// Appends a finger's rid_listing and name to the reply, and gives the entry.
rid_listing *app_reply_entry(app_call *call, const rid_record *record);

// ---- The commands

app_command command_sense, command_touch, command_write_frame, command_read_frame, command_identify;
app_command command_set_key, command_info, command_set_config, command_set_baud, command_settle;
app_command command_enrol_begin, command_enrol_touch, command_enrol_finish;
app_command command_list, command_check, command_get, command_put, command_delete,
    command_deletions;
app_command command_chip, command_capture, command_image;
app_command command_update_begin, command_update_write, command_update_finish;
app_command command_locate_write, command_locate_run, command_locate_read;
app_command command_blob_begin, command_blob_write, command_blob_commit, command_blob_read;

#endif
