#include "buffers.h"

#include <string.h>

#include "app.h"
#include "instructions.h"
#include "sensor.h"

// The scratch area holds the buffers, a merge's result and the displaced sample.
enum { MERGED = EF01_BUFFERS, DISPLACED };
_Static_assert(DISPLACED *RID_TEMPLATE_BYTES + RID_VIEW_BYTES <= APP_SCRATCH_BYTES, "all fit");

ef01_content ef01_image;
static ef01_buffer buffers[EF01_BUFFERS];

// ESPHome without a touch pin watches for the lift by extracting into buffer 1, and so overwrites
// an enrolment's first sample with a later one. The first is kept aside for the merge.
static size_t displaced_size;

static uint8_t *room(int index) {
    return app_scratch + index * RID_TEMPLATE_BYTES;
}

void ef01_buffers_forget(void) {
    ef01_image = EF01_EMPTY;
    memset(buffers, 0, sizeof buffers);
    displaced_size = 0;
}

static bool exists(uint8_t number) {
    return number >= 1 && number <= EF01_BUFFERS;
}

ef01_buffer *ef01_buffer_to_read(uint8_t number) {
    return exists(number) && buffers[number - 1].content != EF01_EMPTY ? &buffers[number - 1]
                                                                       : NULL;
}

ef01_buffer *ef01_buffer_to_write(uint8_t number) {
    if (!exists(number)) {
        return NULL;
    }
    // A merge names no count, so the higher buffers must not bring an earlier person into it.
    for (int higher = number; number >= 2 && higher < EF01_BUFFERS; higher++) {
        buffers[higher].sample = false;
    }
    if (number == 2) {
        displaced_size = 0;
    }
    buffers[number - 1] = (ef01_buffer){.data = room(number - 1)};
    return &buffers[number - 1];
}

void ef01_buffer_filled(ef01_buffer *buffer, size_t size, ef01_content content) {
    buffer->size = size;
    buffer->content = content;
    buffer->sample = true;
}

ef01_code ef01_capture(ef01_call *call) {
    (void)call;
    ef01_image = EF01_EMPTY;
    int status = app_capture(APP_USER_EF01);
    if (status != SENSOR_OK) {
        return status == SENSOR_NO_FINGER ? EF01_NO_FINGER : EF01_CAPTURE_FAILED;
    }
    ef01_image = EF01_NEW_TOUCH;
    return EF01_OK;
}

static void keep_first_sample(void) {
    if (buffers[0].sample && buffers[1].sample && !displaced_size &&
        buffers[0].size <= RID_VIEW_BYTES) {
        displaced_size = buffers[0].size;
        memcpy(room(DISPLACED), buffers[0].data, displaced_size);
    }
}

ef01_code ef01_extract(ef01_call *call) {
    uint8_t number = call->parameters[0];
    if (number == 1) {
        keep_first_sample();
    }
    ef01_buffer *buffer = ef01_buffer_to_write(number);
    if (!buffer) {
        return EF01_BAD_VALUE;
    }
    if (ef01_image == EF01_EMPTY) {
        return EF01_NO_IMAGE;
    }
    size_t size = 0;
    rid_status status = rid_extract(buffer->data, &size, sensor_frame, &sensor_profile, app_work);
    if (status != RID_OK) {
        return status == RID_POOR_IMAGE ? EF01_POOR_IMAGE : EF01_FEW_FEATURES;
    }
    ef01_buffer_filled(buffer, size, ef01_image);
    return EF01_OK;
}

// Moves to the front the samples that overlaps link to the first, and counts them. A slow processor
// cannot merge many before the deadline, so `count` drops to as many as there is time for.
static size_t link_up(rid_template *samples, size_t *count) {
    size_t linked = 1;
    for (size_t from = 0; from < linked; from++) {
        for (size_t i = linked; i < *count; i++) {
            rid_template sample = samples[i];
            rid_comparison comparison;
            uint32_t before = ef01_time_left();
            if (rid_compare(&comparison, sample, samples[from], app_model(), app_work) ==
                RID_MATCH) {
                samples[i] = samples[linked];
                samples[linked++] = sample;
            }
            // Merging a sample takes about twice as long as comparing it.
            uint32_t left = ef01_time_left(), comparing = before - left;
            if (left <= (2 * linked + 2) * comparing) {
                *count = linked;
            }
        }
    }
    return linked;
}

ef01_code ef01_merge(ef01_call *call) {
    (void)call;
    rid_template samples[EF01_BUFFERS + 1];
    size_t count = 0;
    for (int i = 0; i < EF01_BUFFERS; i++) {
        if (buffers[i].sample) {
            samples[count++] = ef01_template_in(&buffers[i]);
        }
        buffers[i].sample = false;
        if (i == 0 && displaced_size) {
            samples[count++] = (rid_template){room(DISPLACED), displaced_size};
        }
    }

    uint8_t *merged = room(MERGED);
    size_t size = 0;
    size_t linked = count >= 2 && app_model() ? link_up(samples, &count) : 0;
    // The displaced sample may be an earlier person's, so it alone may be left out.
    bool spare = linked + 1 == count && samples[linked].data == room(DISPLACED);
    bool one_finger = linked >= 2 && (linked == count || spare) &&
                      rid_merge(merged, &size, samples, linked, app_model(), app_work) == RID_OK;
    displaced_size = 0;

    // After a failure both stay empty, so that a careless client cannot store half an enrolment.
    for (uint8_t number = 1; number <= 2; number++) {
        ef01_buffer *buffer = ef01_buffer_to_write(number);
        if (one_finger) {
            memcpy(buffer->data, merged, size);
            buffer->size = size;
            buffer->content = EF01_KNOWN;
        }
    }
    return one_finger ? EF01_OK : EF01_NOT_ONE_FINGER;
}
