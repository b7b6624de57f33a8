// The instructions about the module itself: parameters, password, notepad and identity.
#include <string.h>

#include "buffers.h"
#include "instructions.h"
#include "sensor.h"
#include "settings.h"
#include "transfer.h"

enum {
    PARAMETER_BAUD = 4,
    PARAMETER_SECURITY = 5,
    PARAMETER_PACKET = 6,
    STATUS_VERIFIED = 1 << 2,
    STATUS_IMAGE = 1 << 3,
};

static ef01_code saved(bool durable) {
    return durable ? EF01_OK : EF01_FLASH_FAULT;
}

ef01_code ef01_read_parameters(ef01_call *call) {
    ef01_settings settings = ef01_settings_now();
    ef01_put(call->results, 2, STATUS_VERIFIED | (ef01_image == EF01_EMPTY ? 0 : STATUS_IMAGE));
    ef01_put(call->results + 4, 2, ef01_capacity());
    ef01_put(call->results + 6, 2, settings.security_level);
    ef01_put(call->results + 8, 4, settings.address);
    ef01_put(call->results + 12, 2, settings.packet_code);
    ef01_put(call->results + 14, 2, app_resting_baud() / RID_BAUD_STEP);
    return EF01_OK;
}

ef01_code ef01_set_parameter(ef01_call *call) {
    uint8_t number = call->parameters[0], value = call->parameters[1];
    ef01_settings settings = ef01_settings_now();
    rid_config config = *app_config();
    bool valid, same;
    switch (number) {
    case PARAMETER_BAUD:
        config.baud = value * (uint32_t)RID_BAUD_STEP;
        valid = value >= 1 && value <= 12;
        same = config.baud == app_resting_baud();
        break;
    case PARAMETER_SECURITY:
        valid = value >= 1 && value <= 5;
        same = value == settings.security_level;
        settings.security_level = value;
        break;
    case PARAMETER_PACKET:
        valid = value <= 3;
        same = value == settings.packet_code;
        settings.packet_code = value;
        break;
    default:
        return EF01_UNKNOWN_PARAMETER;
    }
    if (!valid) {
        return EF01_BAD_VALUE;
    }
    if (same) {
        return EF01_OK; // many sketches set their parameters at every start
    }
    if (!ef01_may_manage()) {
        return EF01_FORBIDDEN;
    }
    return saved(number == PARAMETER_BAUD ? app_configure(&config) == RID_STORE_OK
                                          : ef01_settings_change(settings));
}

ef01_code ef01_verify_password(ef01_call *call) {
    return ef01_unlock(ef01_get(call->parameters, 4)) ? EF01_OK : EF01_WRONG_PASSWORD;
}

ef01_code ef01_set_password(ef01_call *call) {
    ef01_settings settings = ef01_settings_now();
    settings.password = ef01_get(call->parameters, 4);
    // No client verifies the password that it has just set.
    return saved(ef01_settings_change(settings) && ef01_unlock(settings.password));
}

ef01_code ef01_set_address(ef01_call *call) {
    ef01_settings settings = ef01_settings_now();
    settings.address = ef01_get(call->parameters, 4);
    return saved(ef01_settings_change(settings));
}

ef01_code ef01_read_notepad(ef01_call *call) {
    uint8_t page = call->parameters[0];
    if (page >= EF01_NOTEPAD_PAGES) {
        return EF01_BAD_PAGE;
    }
    return saved(app_load(call->results, EF01_NOTEPAD_PAGE_BYTES, EF01_SETTING_NOTEPAD + page) !=
                 RID_STORE_DAMAGED);
}

ef01_code ef01_write_notepad(ef01_call *call) {
    uint8_t page = call->parameters[0];
    if (page >= EF01_NOTEPAD_PAGES) {
        return EF01_BAD_PAGE;
    }
    return saved(rid_store_set(app_store, EF01_SETTING_NOTEPAD + page, call->parameters + 1,
                               EF01_NOTEPAD_PAGE_BYTES) == RID_STORE_OK);
}

ef01_code ef01_random(ef01_call *call) {
    return saved(app_random(call->results, 4));
}

ef01_code ef01_product(ef01_call *call) {
    strncpy((char *)call->results, "ridgeid", 16);
    size_t name_size = strlen(sensor_name);
    memcpy(call->results + 30, sensor_name, name_size < 8 ? name_size : 8);
    ef01_put(call->results + 38, 2, sensor_profile.width);
    ef01_put(call->results + 40, 2, sensor_profile.height);
    ef01_put(call->results + 42, 2, EF01_EXPORT_BYTES);
    ef01_put(call->results + 44, 2, ef01_capacity());
    return EF01_OK;
}

ef01_code ef01_reset(ef01_call *call) {
    call->then = ef01_restart;
    return EF01_OK;
}

ef01_code ef01_echo(ef01_call *call) {
    (void)call;
    return EF01_READY;
}

// For what this device has no need of, such as a light.
ef01_code ef01_accept(ef01_call *call) {
    (void)call;
    return EF01_OK;
}
