// Whose finger is this: on the sensor, or in a frame from the owner?
#include <string.h>

#include "app.h"
#include "board.h"
#include "ridgeid_cluster.h"
#include "sensor.h"

static size_t uploaded; // bytes of the frame that came from the host, in order

int app_capture(app_user user) {
    sensor_status status = sensor_detect();
    if (status != SENSOR_OK) {
        return status;
    }
    app_borrow(user);
    return sensor_capture();
}

// Narrows the gallery to the leaves that the view reaches, if a usable cluster tree is flashed.
static void follow_tree(rid_gallery *gallery, rid_verdict *verdict, rid_template view,
                        uint8_t *live) {
    size_t size;
    uint32_t crc;
    const uint8_t *data = rid_store_blob(&size, &crc, app_store, RID_BLOB_TREE);
    const rid_tree *tree;
    rid_route route;
    if (!data || rid_tree_open(&tree, data, size, app_model()) != RID_OK ||
        rid_tree_walk(&route, view, tree, app_model(), app_work) != RID_OK) {
        return;
    }
    memset(live, 0, (gallery->slots + 7) / 8);
    for (uint16_t slot = 0; slot < gallery->slots; slot++) {
        rid_record record;
        if (rid_store_get(&record, app_store, slot) &&
            rid_tree_admits(tree, &route, (const uint8_t *)record.name, record.name_size)) {
            live[slot / 8] |= gallery->live[slot / 8] & (uint8_t)(1u << slot % 8);
        }
    }
    gallery->live = live;
    _Static_assert(sizeof verdict->leaves == sizeof route.leaves, "a verdict holds any route");
    memcpy(verdict->leaves, route.leaves, sizeof route.leaves);
    verdict->leaf_count = route.count;
}

static rid_status search_view(rid_answer *answer, rid_verdict *verdict, rid_template view) {
    rid_gallery gallery = rid_store_gallery(app_store);
    follow_tree(&gallery, verdict, view, app_scratch + RID_VIEW_BYTES);
    return rid_search(answer, view, &gallery, app_model(), app_work);
}

static rid_reply judge_frame(app_call *call, bool live) {
    if (!app_model()) {
        return RID_REPLY_NO_MODEL;
    }
    rid_store_status stored = rid_store_catch_up(app_store, app_work);
    if (stored != RID_STORE_OK) {
        return app_store_reply(stored);
    }

    rid_answer answer = {.slot = RID_NO_SLOT};
    rid_verdict verdict = {0};
    uint32_t start = board_work_count();
    rid_template view = {app_scratch, 0};
    rid_status outcome =
        rid_extract(app_scratch, &view.size, sensor_frame, &sensor_profile, app_work);
    if (outcome == RID_OK) {
        // A touch fails until it has matched: a long search would warn of a failure in time to
        // cut the power.
        if (live && !app_throttle_note(false)) {
            return RID_REPLY_FLASH_FAULT;
        }
        outcome = search_view(&answer, &verdict, view);
    }
    verdict.work = board_work_count() - start;
    if (outcome < 0) {
        return RID_REPLY_CORE_FAULT;
    }
    bool matched = outcome == RID_MATCH;
    if (live && matched && !app_throttle_note(true)) {
        return RID_REPLY_FLASH_FAULT;
    }

    bool owner = call->key_number == RID_KEY_OWNER;
    rid_record record = {.name = "", .number = RID_STORE_ANY_NUMBER};
    if (answer.slot != RID_NO_SLOT && (matched || owner)) {
        rid_store_get(&record, app_store, answer.slot);
        verdict.score = answer.score;
    }
    if (!owner) {
        verdict = (rid_verdict){0};
    }
    verdict.outcome = (uint8_t)outcome;
    verdict.number = record.number;
    app_reply(call, &verdict, sizeof verdict);
    app_reply(call, record.name, record.name_size);
    return RID_REPLY_OK;
}

rid_reply command_sense(app_call *call) {
    sensor_status status = sensor_detect();
    uint8_t touched = status == SENSOR_OK;
    if (status >= 0) {
        app_reply(call, &touched, sizeof touched);
    }
    return app_sensor_reply(status);
}

rid_reply command_touch(app_call *call) {
    uint32_t wait = app_throttle_wait();
    if (wait > 0) {
        app_reply(call, &wait, sizeof wait);
        return RID_REPLY_SLOWED;
    }
    int status = app_capture(APP_USER_TOUCH);
    if (status == SENSOR_NO_FINGER) {
        rid_verdict verdict = {.outcome = RID_NO_FINGER, .number = RID_STORE_ANY_NUMBER};
        app_reply(call, &verdict, sizeof verdict);
    }
    return status == SENSOR_OK ? judge_frame(call, true) : app_sensor_reply(status);
}

rid_reply command_write_frame(app_call *call) {
    uint32_t offset = app_argument(call);
    size_t size = call->size - sizeof offset;
    if (!app_borrow(APP_USER_HOST) || offset == 0) {
        uploaded = 0;
    }
    if (offset != uploaded) {
        return RID_REPLY_OUT_OF_ORDER;
    }
    if (size > sensor_frame_bytes() - offset) {
        return RID_REPLY_MALFORMED;
    }
    memcpy(sensor_frame + offset, call->body + sizeof offset, size);
    uploaded += size;
    return RID_REPLY_OK;
}

rid_reply command_identify(app_call *call) {
    bool whole = app_borrow(APP_USER_HOST) && uploaded == sensor_frame_bytes();
    uploaded = 0;
    return whole ? judge_frame(call, false) : RID_REPLY_OUT_OF_ORDER;
}

rid_reply command_read_frame(app_call *call) {
    uint32_t offset = app_argument(call);
    if (offset > sensor_frame_bytes()) {
        return RID_REPLY_MALFORMED;
    }
    size_t left = sensor_frame_bytes() - offset;
    app_reply(call, sensor_frame + offset, left < RID_BODY_BYTES ? left : RID_BODY_BYTES);
    return RID_REPLY_OK;
}
