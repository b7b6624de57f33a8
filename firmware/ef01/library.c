// The stored fingers, by slot. A slot of this protocol is what the store calls a finger's number.
#include <string.h>

#include "app.h"
#include "buffers.h"
#include "instructions.h"

enum {
    PAGE_BYTES = 32,
    LAST_DELETION_MS = 150, // room for the last one and the reply
    NAME_BYTES = sizeof "slot-65535",
};

uint32_t ef01_capacity(void) {
    rid_store_report report;
    rid_store_describe(&report, app_store);
    return report.capacity;
}

// Writes "slot-162", unterminated, and gives its size.
static size_t name_after(char *name, uint16_t number) {
    static const char prefix[] = "slot-";
    size_t size = sizeof prefix;
    for (uint16_t rest = number / 10; rest; rest /= 10) {
        size++;
    }
    memcpy(name, prefix, sizeof prefix);
    for (size_t i = size; i >= sizeof prefix; i--, number /= 10) {
        name[i - 1] = (char)('0' + number % 10);
    }
    return size;
}

ef01_code ef01_store(ef01_call *call) {
    const ef01_buffer *buffer = ef01_buffer_to_read(call->parameters[0]);
    uint16_t number = (uint16_t)ef01_get(call->parameters + 1, 2);
    if (number >= ef01_capacity()) {
        return EF01_BAD_SLOT;
    }
    if (!buffer) {
        return EF01_NO_TEMPLATE;
    }
    char name[NAME_BYTES];
    rid_store_status status =
        app_add_finger(NULL, name, name_after(name, number), number, ef01_template_in(buffer));
    if (status != RID_STORE_OK) {
        return status == RID_STORE_FULL ? EF01_FULL : EF01_FLASH_FAULT;
    }
    // Clients search for a duplicate before they enrol, and that miss was no attempt at the door.
    app_throttle_note(true);
    return EF01_OK;
}

ef01_code ef01_load(ef01_call *call) {
    ef01_buffer *buffer = ef01_buffer_to_write(call->parameters[0]);
    uint16_t number = (uint16_t)ef01_get(call->parameters + 1, 2);
    if (!buffer) {
        return EF01_BAD_VALUE;
    }
    if (number >= ef01_capacity()) {
        return EF01_BAD_SLOT;
    }
    uint16_t slot = rid_store_find_number(app_store, number);
    rid_record record;
    if (slot == RID_NO_SLOT || rid_store_check(app_store, slot) != RID_STORE_OK ||
        !rid_store_get(&record, app_store, slot) || record.finger.size > RID_TEMPLATE_BYTES) {
        return EF01_EMPTY_SLOT;
    }
    memcpy(buffer->data, record.finger.data, record.finger.size);
    ef01_buffer_filled(buffer, record.finger.size, EF01_KNOWN);
    return EF01_OK;
}

// Gives up in time to say so. What was deleted stays deleted, so asking again finishes the job.
static bool delete_range(uint32_t first, uint32_t count) {
    for (uint16_t slot = 0; slot < RID_STORE_SLOTS; slot++) {
        rid_record record;
        if (rid_store_get(&record, app_store, slot) && record.number - first < count &&
            (ef01_time_left() < LAST_DELETION_MS ||
             rid_store_delete(app_store, record.id) != RID_STORE_OK)) {
            return false;
        }
    }
    return true;
}

ef01_code ef01_delete(ef01_call *call) {
    uint32_t first = ef01_get(call->parameters, 2), count = ef01_get(call->parameters + 2, 2);
    if (first >= ef01_capacity()) {
        return EF01_BAD_SLOT;
    }
    return delete_range(first, count) ? EF01_OK : EF01_DELETE_FAILED;
}

ef01_code ef01_empty(ef01_call *call) {
    (void)call;
    return delete_range(0, UINT32_MAX) ? EF01_OK : EF01_EMPTYING_FAILED;
}

ef01_code ef01_count(ef01_call *call) {
    rid_store_report report;
    rid_store_describe(&report, app_store);
    ef01_put(call->results, 2, report.fingers);
    return EF01_OK;
}

ef01_code ef01_index_page(ef01_call *call) {
    size_t start = call->parameters[0] * (size_t)PAGE_BYTES;
    if (start + PAGE_BYTES <= RID_STORE_FINGERS / 8) {
        memcpy(call->results, rid_store_numbers(app_store) + start, PAGE_BYTES);
    }
    return EF01_OK;
}
