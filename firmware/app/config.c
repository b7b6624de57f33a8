// What the owner may set, and what the device says of itself.
#include <string.h>

#include "app.h"
#include "board.h"
#include "sensor.h"
#include "update.h"

static rid_config config;

void config_start(void) {
    config = (rid_config){0};
    if (app_paired()) {
        app_load(&config, sizeof config, APP_SETTING_CONFIG);
    }
    sensor_set_gain(config.sensor_gain);
}

const rid_config *app_config(void) {
    return &config;
}

rid_store_status app_configure(const rid_config *changed) {
    if (changed->baud > RID_START_BAUD || changed->baud % RID_BAUD_STEP != 0 || changed->ef01 > 1 ||
        changed->ef01_manage > 1) {
        return RID_STORE_INVALID;
    }
    rid_store_status status = rid_store_set(app_store, APP_SETTING_CONFIG, changed, sizeof config);
    config_start();
    return status;
}

uint32_t app_resting_baud(void) {
    if (config.baud != 0) {
        return config.baud;
    }
    return config.ef01 ? RID_EF01_BAUD : RID_START_BAUD;
}

rid_reply command_set_config(app_call *call) {
    return app_store_reply(app_configure((const rid_config *)call->body));
}

rid_reply command_info(app_call *call) {
    rid_store_report report;
    rid_store_describe(&report, app_store);
    rid_info info = {
        .firmware = update_version(),
        .baud = port_baud(),
        .config = config,
        .model_id = app_model() ? rid_model_id(app_model()) : 0,
        .fingers = report.fingers,
        .capacity = report.capacity,
        .damaged = report.damaged,
        .lost = report.lost,
        .bad_blocks = report.bad_blocks,
        .most_erases = report.most_erases,
        .wait_ms = app_throttle_wait(),
        .start_work = app_start_work,
        .counts_instructions = board_counts_instructions,
        .erasing = report.erasing,
    };
    strncpy(info.board, board_name, sizeof info.board - 1);
    strncpy(info.sensor, sensor_name, sizeof info.sensor - 1);
    size_t tree_size = 0;
    uint32_t tree_crc = 0;
    if (rid_store_blob(&tree_size, &tree_crc, app_store, RID_BLOB_TREE)) {
        info.tree_size = (uint32_t)tree_size;
        info.tree_crc = tree_crc;
    }
    for (uint32_t number = 0; number < RID_KEY_NUMBERS; number++) {
        info.keys |= (uint16_t)((keys_find(number) != NULL) << number);
    }
    app_reply(call, &info, sizeof info);
    return RID_REPLY_OK;
}
