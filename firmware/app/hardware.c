// The owner's commands for the sensor chip and for firmware updates.
#include "app.h"
#include "install.h"
#include "sensor.h"
#include "update.h"

static rid_install install;

rid_reply command_chip(app_call *call) {
    sensor_chip chip;
    sensor_status status = sensor_identify(&chip);
    const rid_chip answer = {.id = chip.id, .revision = chip.revision};
    app_reply(call, &answer, sizeof answer);
    return app_sensor_reply(status);
}

rid_reply command_capture(app_call *call) {
    (void)call;
    app_borrow(APP_USER_TOUCH);
    return app_sensor_reply(sensor_capture());
}

rid_reply command_image(app_call *call) {
    app_reply(call, update_running_image(), sizeof(rid_image_header));
    return RID_REPLY_OK;
}

static rid_reply report(app_call *call, rid_update_status status) {
    if (status == RID_UPDATE_OK) {
        return RID_REPLY_OK;
    }
    const uint8_t reason = status;
    app_reply(call, &reason, sizeof reason);
    return RID_REPLY_BAD_UPDATE;
}

rid_reply command_update_begin(app_call *call) {
    const rid_update_offer *offer = (const void *)call->body;
    return report(call, rid_install_begin(&install, board_flash(), board_running_slot(), offer));
}

rid_reply command_update_write(app_call *call) {
    uint32_t offset = app_argument(call);
    const uint8_t *bytes = call->body + sizeof offset;
    return report(call, rid_install_write(&install, offset, bytes, call->size - sizeof offset));
}

rid_reply command_update_finish(app_call *call) {
    rid_update_status status = rid_install_finish(&install, app_owner_key());
    if (status == RID_UPDATE_OK) {
        app_reboot_after_reply();
    }
    return report(call, status);
}
