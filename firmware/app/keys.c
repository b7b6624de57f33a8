// Pairing, and the keys.
#include <string.h>

#include "app.h"
#include "crypto.h"

enum { CONTROLLERS = RID_KEY_NUMBERS - RID_KEY_FIRST_CONTROLLER };

static struct {
    rid_notice state;
    rid_pairing pairing;
    uint8_t controllers[CONTROLLERS][RID_KEY_BYTES];
} keys;

static bool is_blank(const uint8_t *key) {
    static const uint8_t zeros[RID_KEY_BYTES];
    return rid_equal(key, zeros, sizeof zeros);
}

void keys_start(bool store_readable) {
    memset(&keys, 0, sizeof keys);
    rid_store_status status = app_load(&keys.pairing, sizeof keys.pairing, APP_SETTING_PAIRING);
    rid_store_status controllers =
        app_load(keys.controllers, sizeof keys.controllers, APP_SETTING_CONTROLLERS);
    rid_store_report report;
    rid_store_describe(&report, app_store);
    if (status == RID_STORE_OK) {
        keys.state = RID_NOTICE_READY;
    } else if (store_readable && status == RID_STORE_NOT_FOUND &&
               controllers == RID_STORE_NOT_FOUND && report.fingers == 0) {
        keys.state = RID_NOTICE_UNPAIRED;
    } else {
        keys.state = RID_NOTICE_FLASH_FAULT; // lost keys must not hand the device to a stranger
    }
}

rid_notice keys_state(void) {
    return keys.state;
}

bool app_paired(void) {
    return keys.state == RID_NOTICE_READY;
}

static bool finish_erasing(void) {
    rid_store_report report;
    bool working = true;
    for (rid_store_describe(&report, app_store); report.erasing && working;
         rid_store_describe(&report, app_store)) {
        app_busy();
        working = rid_store_step(app_store, app_work);
    }
    return !report.erasing;
}

rid_notice keys_pair(const rid_pairing *offer) {
    if (app_paired()) {
        bool repeated =
            rid_equal((const uint8_t *)offer, (const uint8_t *)&keys.pairing, sizeof *offer);
        return repeated ? RID_NOTICE_READY : RID_NOTICE_ALREADY_PAIRED;
    }
    if (is_blank(offer->owner_key) || is_blank(offer->recovery_key)) {
        return RID_NOTICE_DAMAGED;
    }
    if (keys.state != RID_NOTICE_UNPAIRED || !finish_erasing() ||
        rid_store_set(app_store, APP_SETTING_PAIRING, offer, sizeof *offer) != RID_STORE_OK) {
        return RID_NOTICE_FLASH_FAULT;
    }
    keys_start(true);
    return keys.state;
}

const uint8_t *keys_device_id(void) {
    return keys.pairing.device_id;
}

const uint8_t *keys_seed(void) {
    return keys.pairing.seed;
}

static uint8_t *place_of(uint32_t key_number) {
    if (key_number >= RID_KEY_FIRST_CONTROLLER) {
        return keys.controllers[key_number - RID_KEY_FIRST_CONTROLLER];
    }
    return key_number == RID_KEY_OWNER ? keys.pairing.owner_key : keys.pairing.recovery_key;
}

const uint8_t *keys_find(uint32_t key_number) {
    return key_number < RID_KEY_NUMBERS && !is_blank(place_of(key_number)) ? place_of(key_number)
                                                                           : NULL;
}

const uint8_t *app_owner_key(void) {
    return keys.pairing.owner_key;
}

rid_reply command_set_key(app_call *call) {
    const rid_key_change *change = (const rid_key_change *)call->body;
    bool controller = change->key_number >= RID_KEY_FIRST_CONTROLLER;
    if (call->key_number == RID_KEY_RECOVERY && change->key_number != RID_KEY_OWNER) {
        return RID_REPLY_FORBIDDEN;
    }
    if (change->key_number >= RID_KEY_NUMBERS || (!controller && is_blank(change->key))) {
        return RID_REPLY_MALFORMED;
    }
    uint8_t *key = place_of(change->key_number);
    uint8_t old[RID_KEY_BYTES];
    memcpy(old, key, sizeof old);
    memcpy(key, change->key, sizeof old);
    rid_store_status status = controller ? rid_store_set(app_store, APP_SETTING_CONTROLLERS,
                                                         keys.controllers, sizeof keys.controllers)
                                         : rid_store_set(app_store, APP_SETTING_PAIRING,
                                                         &keys.pairing, sizeof keys.pairing);
    if (status != RID_STORE_OK) {
        memcpy(key, old, sizeof old);
    }
    rid_wipe(old, sizeof old);
    return app_store_reply(status);
}
