// Enrolment from the sensor. Nothing reaches the flash before its last step.
#include <string.h>

#include "app.h"
#include "sensor.h"

enum {
    SAME_PLACE_PERCENT = 93, // of overlap with one earlier touch, from which a touch adds nothing
    POOL_BYTES = APP_SCRATCH_BYTES - RID_TEMPLATE_BYTES,
};

// The scratch area holds the views, end to end, and then their mosaic.
static uint8_t *const pool = app_scratch;
static uint8_t *const mosaic_bytes = app_scratch + POOL_BYTES;

static struct {
    bool active, allow_duplicate;
    char name[RID_STORE_NAME_BYTES];
    size_t name_size;
    rid_template views[RID_MERGE_VIEWS], mosaic;
    size_t count, pool_used;
} enrolment;

static bool still_enrolling(void) {
    enrolment.active = enrolment.active && app_borrow(APP_USER_ENROLMENT) && app_model();
    return enrolment.active;
}

static bool has_room(void) {
    return enrolment.count < RID_MERGE_VIEWS && enrolment.pool_used + RID_VIEW_BYTES <= POOL_BYTES;
}

rid_reply command_enrol_begin(app_call *call) {
    const char *name = (const char *)call->body + 1;
    size_t name_size = call->size - 1;
    rid_store_report report;
    rid_store_describe(&report, app_store);
    memset(&enrolment, 0, sizeof enrolment);
    if (!app_model()) {
        return RID_REPLY_NO_MODEL;
    }
    if (report.fingers >= report.capacity) {
        return RID_REPLY_FULL;
    }
    if (rid_store_find_name(app_store, name, name_size) != RID_NO_SLOT) {
        return RID_REPLY_EXISTS;
    }
    app_borrow(APP_USER_ENROLMENT);
    enrolment.active = true;
    enrolment.allow_duplicate = call->body[0] == 1;
    enrolment.name_size = name_size;
    memcpy(enrolment.name, name, name_size);
    return app_store_reply(rid_store_catch_up(app_store, app_work));
}

static uint16_t find_duplicate(rid_template view) {
    rid_answer answer;
    rid_gallery gallery = rid_store_gallery(app_store);
    bool found = !enrolment.allow_duplicate &&
                 rid_search(&answer, view, &gallery, app_model(), app_work) == RID_MATCH;
    return found ? answer.slot : RID_NO_SLOT;
}

// A touch must match what was kept so far, so that two fingers never become one enrolment.
static rid_advice place_view(uint8_t *overlap, rid_template view) {
    rid_comparison comparison;
    if (enrolment.count == 0) {
        return RID_ADVICE_KEPT;
    }
    if (rid_compare(&comparison, view, enrolment.mosaic, app_model(), app_work) != RID_MATCH) {
        return RID_ADVICE_NO_OVERLAP;
    }
    *overlap = comparison.overlap;
    // The newest first: a finger that has not moved is the common case.
    for (size_t i = enrolment.count; i-- > 0;) {
        app_busy();
        if (rid_compare(&comparison, view, enrolment.views[i], app_model(), app_work) ==
                RID_MATCH &&
            comparison.overlap >= SAME_PLACE_PERCENT) {
            return RID_ADVICE_MOVE;
        }
    }
    return RID_ADVICE_KEPT;
}

static rid_status keep_view(rid_template view) {
    enrolment.views[enrolment.count++] = view;
    enrolment.pool_used += view.size;
    enrolment.mosaic.data = mosaic_bytes;
    return rid_merge(mosaic_bytes, &enrolment.mosaic.size, enrolment.views, enrolment.count,
                     app_model(), app_work);
}

// Gives a fault of the core, or else fills the feedback.
static rid_status take_frame(rid_feedback *feedback, uint16_t *duplicate) {
    uint8_t *bytes = pool + enrolment.pool_used;
    rid_template view = {bytes, 0};
    rid_status status = rid_extract(bytes, &view.size, sensor_frame, &sensor_profile, app_work);
    if (status != RID_OK) {
        feedback->advice = status == RID_NO_FINGER ? RID_ADVICE_NO_FINGER : RID_ADVICE_POOR_IMAGE;
        return status;
    }
    feedback->advice = place_view(&feedback->overlap, view);
    if (feedback->advice != RID_ADVICE_KEPT) {
        return RID_OK;
    }
    *duplicate = find_duplicate(view);
    if (*duplicate != RID_NO_SLOT) {
        feedback->advice = RID_ADVICE_DUPLICATE;
        return RID_OK;
    }
    return keep_view(view);
}

rid_reply command_enrol_touch(app_call *call) {
    if (!still_enrolling() || !has_room()) {
        return RID_REPLY_OUT_OF_ORDER;
    }
    int sensed = app_capture(APP_USER_ENROLMENT);
    if (sensed < 0) {
        return app_sensor_reply(sensed);
    }
    rid_feedback feedback = {.advice = RID_ADVICE_NO_FINGER};
    uint16_t duplicate = RID_NO_SLOT;
    if (sensed == SENSOR_OK && take_frame(&feedback, &duplicate) < 0) {
        enrolment.active = false;
        return RID_REPLY_CORE_FAULT;
    }
    feedback.touches = (uint8_t)enrolment.count;
    feedback.room = has_room();
    feedback.area = enrolment.count ? rid_template_area(enrolment.mosaic) : 0;
    app_reply(call, &feedback, sizeof feedback);

    rid_record record;
    if (duplicate != RID_NO_SLOT && rid_store_get(&record, app_store, duplicate)) {
        enrolment.active = false;
        app_reply(call, record.name, record.name_size);
    }
    return RID_REPLY_OK;
}

rid_reply command_enrol_finish(app_call *call) {
    if (!still_enrolling() || enrolment.count == 0) {
        return RID_REPLY_OUT_OF_ORDER;
    }
    enrolment.active = false;
    uint16_t slot = RID_NO_SLOT;
    rid_record record;
    rid_store_status status = app_add_finger(&slot, enrolment.name, enrolment.name_size,
                                             RID_STORE_ANY_NUMBER, enrolment.mosaic);
    if (status == RID_STORE_OK && rid_store_get(&record, app_store, slot)) {
        app_reply_entry(call, &record);
    }
    return app_store_reply(status);
}
