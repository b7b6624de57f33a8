// Search and Compare, under the same slow-down as the owner's protocol.
#include <string.h>

#include "app.h"
#include "buffers.h"
#include "instructions.h"
#include "settings.h"

enum {
    SEARCH_MS = 600, // kept for the search itself, and for a step that turns out to be an erase
    SCORE_SHIFT = 4, // brings scores into the range that real modules give
};

static bool is_touch(const ef01_buffer *buffer) {
    return buffer->content == EF01_NEW_TOUCH || buffer->content == EF01_COUNTED_TOUCH;
}

// A touch counts as one failure, however many ranges or templates it is tried against. It does so
// before it is tried: a long search would warn of a failure in time to cut the power. Nothing else
// counts, since a loaded template would match itself.
static bool begin_attempt(ef01_buffer *probe) {
    if (probe->content != EF01_NEW_TOUCH) {
        return true;
    }
    if (app_throttle_wait() > 0) {
        return false;
    }
    bool noted = app_throttle_note(false);
    probe->content = noted ? EF01_COUNTED_TOUCH : EF01_EMPTY;
    return noted;
}

// After a match. A touch can end the slow-down only once.
static bool end_slow_down(ef01_buffer *probe) {
    if (!is_touch(probe)) {
        return true;
    }
    bool noted = app_throttle_note(true);
    probe->content = noted ? EF01_KNOWN : EF01_EMPTY;
    if (ef01_image == EF01_NEW_TOUCH) {
        ef01_image = EF01_KNOWN; // or extracting it again would make it new
    }
    return noted;
}

// Each security level above the usual one makes false accepts ten times rarer. None makes them
// more frequent.
static bool is_enough(int32_t score, uint32_t fingers) {
    int stricter = ef01_settings_now().security_level - EF01_USUAL_LEVEL;
    return score >= rid_threshold(fingers) + (stricter > 0 ? stricter * RID_SCORE_ONE : 0);
}

static void put_score(uint8_t *result, int32_t score) {
    int32_t scaled = score >> SCORE_SHIFT;
    ef01_put(result, 2, scaled < INT16_MAX ? (uint32_t)scaled : INT16_MAX);
}

// Under a new model, indexing every finger takes longer than a client waits.
static void catch_up(void) {
    rid_store_report report;
    do {
        rid_store_describe(&report, app_store);
    } while (report.waiting && ef01_time_left() > SEARCH_MS && rid_store_step(app_store, app_work));
}

static void keep_range(uint8_t *live, const rid_gallery *gallery, uint32_t first, uint32_t count) {
    memcpy(live, gallery->live, (gallery->slots + 7) / 8);
    if (first == 0 && count >= RID_STORE_FINGERS) {
        return;
    }
    for (uint16_t slot = 0; slot < gallery->slots; slot++) {
        rid_record record;
        if (rid_store_get(&record, app_store, slot) && record.number - first >= count) {
            live[slot / 8] &= (uint8_t)~(1u << slot % 8);
        }
    }
}

ef01_code ef01_search(ef01_call *call) {
    ef01_buffer *probe = ef01_buffer_to_read(call->parameters[0]);
    if (!probe || !app_model() || !begin_attempt(probe)) {
        return EF01_NOT_FOUND;
    }
    catch_up();
    rid_gallery gallery = rid_store_gallery(app_store);
    uint8_t live[(RID_STORE_SLOTS + 7) / 8];
    keep_range(live, &gallery, ef01_get(call->parameters + 1, 2),
               ef01_get(call->parameters + 3, 2));
    gallery.live = live;

    rid_answer answer;
    rid_record record;
    bool matched = rid_search(&answer, ef01_template_in(probe), &gallery, app_model(), app_work) ==
                       RID_MATCH &&
                   is_enough(answer.score, gallery.fingers) &&
                   rid_store_get(&record, app_store, answer.slot);
    if (!matched || !end_slow_down(probe)) {
        return EF01_NOT_FOUND;
    }
    ef01_put(call->results, 2, record.number);
    put_score(call->results + 2, answer.score);
    return EF01_OK;
}

ef01_code ef01_compare(ef01_call *call) {
    ef01_buffer *one = ef01_buffer_to_read(1), *two = ef01_buffer_to_read(2);
    if (!one || !two || !app_model()) {
        return EF01_DIFFERENT;
    }
    // Two touches of one enrolment are no attempt at the door.
    bool attempt = is_touch(one) != is_touch(two);
    bool second_probes = attempt ? is_touch(two) : two->size < one->size;
    ef01_buffer *probe = second_probes ? two : one, *finger = second_probes ? one : two;
    if (attempt && !begin_attempt(probe)) {
        return EF01_DIFFERENT;
    }
    rid_comparison comparison;
    bool matched = rid_compare(&comparison, ef01_template_in(probe), ef01_template_in(finger),
                               app_model(), app_work) == RID_MATCH &&
                   is_enough(comparison.score, 1);
    if (!matched || (attempt && !end_slow_down(probe))) {
        return EF01_DIFFERENT;
    }
    put_score(call->results, comparison.score);
    return EF01_OK;
}
