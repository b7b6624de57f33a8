// The table of commands: who may give each, and how long its body may be.
#include <string.h>

#include "app.h"
#include "image.h"
#include "ridgeid_locate.h"
#include "sensor.h"
#include "update.h"

enum { WORD = sizeof(uint32_t), ID = RID_FINGER_ID_BYTES, ANY = RID_BODY_BYTES };
enum { OFFER = sizeof(rid_update_offer) };

static const struct {
    rid_command code;
    uint16_t shortest, longest;
    app_command *run;
} commands[] = {
    {RID_COMMAND_SENSE, 0, 0, command_sense},
    {RID_COMMAND_TOUCH, 0, 0, command_touch},
    {RID_COMMAND_SET_KEY, sizeof(rid_key_change), sizeof(rid_key_change), command_set_key},
    {RID_COMMAND_INFO, 0, 0, command_info},
    {RID_COMMAND_SET_CONFIG, sizeof(rid_config), sizeof(rid_config), command_set_config},
    {RID_COMMAND_SET_BAUD, WORD, WORD, command_set_baud},
    {RID_COMMAND_SETTLE, 1, 1, command_settle},
    {RID_COMMAND_WRITE_FRAME, WORD, ANY, command_write_frame},
    {RID_COMMAND_READ_FRAME, WORD, WORD, command_read_frame},
    {RID_COMMAND_IDENTIFY, 0, 0, command_identify},
    {RID_COMMAND_ENROL_BEGIN, 2, 1 + RID_STORE_NAME_BYTES, command_enrol_begin},
    {RID_COMMAND_ENROL_TOUCH, 0, 0, command_enrol_touch},
    {RID_COMMAND_ENROL_FINISH, 0, 0, command_enrol_finish},
    {RID_COMMAND_LIST, WORD, WORD, command_list},
    {RID_COMMAND_CHECK, WORD, WORD, command_check},
    {RID_COMMAND_GET, ID, ID, command_get},
    {RID_COMMAND_PUT, sizeof(rid_listing), ANY, command_put},
    {RID_COMMAND_DELETE, ID, ANY, command_delete},
    {RID_COMMAND_DELETIONS, WORD, WORD, command_deletions},
    {RID_COMMAND_BLOB_BEGIN, sizeof(rid_blob_offset), sizeof(rid_blob_offset), command_blob_begin},
    {RID_COMMAND_BLOB_WRITE, WORD, ANY, command_blob_write},
    {RID_COMMAND_BLOB_COMMIT, WORD, WORD, command_blob_commit},
    {RID_COMMAND_BLOB_READ, sizeof(rid_blob_offset), sizeof(rid_blob_offset), command_blob_read},
    // Boards and sensors
    {RID_COMMAND_CHIP, 0, 0, command_chip},
    {RID_COMMAND_CAPTURE, 0, 0, command_capture},
    {RID_COMMAND_IMAGE, 0, 0, command_image},
    {RID_COMMAND_UPDATE_BEGIN, OFFER, OFFER, command_update_begin},
    {RID_COMMAND_UPDATE_WRITE, WORD, ANY, command_update_write},
    {RID_COMMAND_UPDATE_FINISH, 0, 0, command_update_finish},

    // Distinct features
    {RID_COMMAND_LOCATE_WRITE, WORD, ANY, command_locate_write},
    {RID_COMMAND_LOCATE_RUN, sizeof(rid_locate_request), sizeof(rid_locate_request),
     command_locate_run},
    {RID_COMMAND_LOCATE_READ, 0, 0, command_locate_read},
};

static bool permitted(uint32_t command, uint8_t key_number) {
    switch (key_number) {
    case RID_KEY_OWNER:
        return true;
    case RID_KEY_RECOVERY:
        return command == RID_COMMAND_SET_KEY;
    default:
        return command == RID_COMMAND_SENSE || command == RID_COMMAND_TOUCH;
    }
}

rid_reply app_dispatch(uint32_t command, app_call *call) {
    update_confirm();
    if (!permitted(command, call->key_number)) {
        return RID_REPLY_FORBIDDEN;
    }
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        if (commands[i].code == command) {
            bool fits = call->size >= commands[i].shortest && call->size <= commands[i].longest;
            return fits ? commands[i].run(call) : RID_REPLY_MALFORMED;
        }
    }
    return RID_REPLY_UNKNOWN_COMMAND;
}

void app_reply(app_call *call, const void *data, size_t size) {
    if (size > RID_BODY_BYTES - call->reply_size) {
        __builtin_trap(); // a command's own mistake
    }
    memcpy(call->reply + call->reply_size, data, size);
    call->reply_size += size;
}

uint32_t app_argument(const app_call *call) {
    uint32_t argument = 0;
    memcpy(&argument, call->body, sizeof argument);
    return argument;
}

rid_reply app_store_reply(rid_store_status status) {
    switch (status) {
    case RID_STORE_OK:
        return RID_REPLY_OK;
    case RID_STORE_NOT_FOUND:
        return RID_REPLY_NOT_FOUND;
    case RID_STORE_FULL:
        return RID_REPLY_FULL;
    case RID_STORE_EXISTS:
    case RID_STORE_NUMBER_TAKEN:
        return RID_REPLY_EXISTS;
    case RID_STORE_DELETED:
        return RID_REPLY_DELETED;
    case RID_STORE_INVALID:
        return RID_REPLY_MALFORMED;
    case RID_STORE_DAMAGED:
        return RID_REPLY_CORRUPT;
    default:
        return RID_REPLY_FLASH_FAULT;
    }
}

rid_reply app_sensor_reply(int status) {
    switch (status) {
    case SENSOR_OK:
    case SENSOR_NO_FINGER:
        return RID_REPLY_OK;
    case SENSOR_MISSING:
        return RID_REPLY_SENSOR_MISSING;
    case SENSOR_WRONG_CHIP:
        return RID_REPLY_SENSOR_WRONG;
    default:
        return RID_REPLY_SENSOR_STUCK;
    }
}
