// The stored fingers and deletions, as the owner's host lists, reads and changes them.
#include <string.h>

#include "app.h"

enum { LONGEST_ENTRY = sizeof(rid_listing) + RID_STORE_NAME_BYTES };

_Static_assert(LONGEST_ENTRY + RID_TEMPLATE_BYTES <= RID_BODY_BYTES, "a finger is one message");
_Static_assert((int)RID_FINGER_ID_BYTES == (int)RID_STORE_ID_BYTES, "ids are stored as sent");

static size_t padded(size_t size) {
    return (size + 3) & ~(size_t)3;
}

rid_store_status app_add_finger(uint16_t *slot, const char *name, size_t name_size, uint16_t number,
                                rid_template finger) {
    rid_record record = {
        .name = name,
        .name_size = name_size,
        .finger = finger,
        .number = number,
        .enrolled_here = true,
    };
    if (!app_random(record.id, sizeof record.id)) {
        return RID_STORE_FLASH_FAULT;
    }
    return rid_store_add(app_store, slot, &record, number != RID_STORE_ANY_NUMBER);
}

rid_listing *app_reply_entry(app_call *call, const rid_record *record) {
    static const uint8_t zeros[3];
    rid_listing *placed = (rid_listing *)(call->reply + call->reply_size);
    rid_listing entry = {
        .crc = record->crc,
        .number = record->number,
        .name_size = (uint8_t)record->name_size,
        .flags = record->enrolled_here ? RID_LISTING_ENROLLED_HERE : 0,
    };
    memcpy(entry.id, record->id, sizeof entry.id);
    app_reply(call, &entry, sizeof entry);
    app_reply(call, record->name, record->name_size);
    app_reply(call, zeros, padded(record->name_size) - record->name_size);
    return placed;
}

static void set_next_cursor(app_call *call, uint32_t cursor, uint32_t end) {
    uint32_t next = cursor < end ? cursor : 0;
    memcpy(call->reply, &next, sizeof next);
}

static rid_reply list(app_call *call, bool check) {
    uint32_t slot = app_argument(call);
    call->reply_size = sizeof slot;
    for (; slot < RID_STORE_SLOTS && call->reply_size + LONGEST_ENTRY <= RID_BODY_BYTES; slot++) {
        rid_record record;
        if (!rid_store_get(&record, app_store, (uint16_t)slot)) {
            continue;
        }
        rid_listing *entry = app_reply_entry(call, &record);
        if (check) {
            app_busy();
            if (rid_store_check(app_store, (uint16_t)slot) != RID_STORE_OK) {
                entry->flags |= RID_LISTING_DAMAGED;
            }
        }
    }
    set_next_cursor(call, slot, RID_STORE_SLOTS);
    return RID_REPLY_OK;
}

rid_reply command_list(app_call *call) {
    return list(call, false);
}

rid_reply command_check(app_call *call) {
    return list(call, true);
}

rid_reply command_get(app_call *call) {
    uint16_t slot = rid_store_find_id(app_store, call->body);
    rid_store_status status =
        slot == RID_NO_SLOT ? RID_STORE_NOT_FOUND : rid_store_check(app_store, slot);
    rid_record record;
    if (status == RID_STORE_OK && rid_store_get(&record, app_store, slot)) {
        app_reply_entry(call, &record);
        app_reply(call, record.finger.data, record.finger.size);
    }
    return app_store_reply(status);
}

rid_reply command_put(app_call *call) {
    const rid_listing *entry = (const rid_listing *)call->body;
    size_t start = sizeof *entry + padded(entry->name_size);
    if (start > call->size) {
        return RID_REPLY_MALFORMED;
    }
    rid_record record = {
        .name = (const char *)(entry + 1),
        .name_size = entry->name_size,
        .finger = {call->body + start, call->size - start},
        .number = entry->number,
    };
    memcpy(record.id, entry->id, sizeof record.id);
    if (rid_template_check(record.finger) != RID_OK) {
        return RID_REPLY_MALFORMED;
    }
    rid_store_status status = rid_store_add(app_store, NULL, &record, false);
    if (status == RID_STORE_NUMBER_TAKEN) {
        record.number = RID_STORE_ANY_NUMBER;
        status = rid_store_add(app_store, NULL, &record, false);
    }
    return app_store_reply(status);
}

rid_reply command_delete(app_call *call) {
    rid_store_status status =
        call->size % RID_FINGER_ID_BYTES == 0 ? RID_STORE_OK : RID_STORE_INVALID;
    for (size_t at = 0; at < call->size && status == RID_STORE_OK; at += RID_FINGER_ID_BYTES) {
        app_busy();
        status = rid_store_delete(app_store, call->body + at);
    }
    return app_store_reply(status);
}

rid_reply command_deletions(app_call *call) {
    rid_store_report report;
    rid_store_describe(&report, app_store);
    uint32_t place = app_argument(call);
    call->reply_size = sizeof place;
    for (; place < report.deletions && call->reply_size + RID_FINGER_ID_BYTES <= RID_BODY_BYTES;
         place++) {
        const uint8_t *id = rid_store_deletion(app_store, place);
        if (id) {
            app_reply(call, id, RID_FINGER_ID_BYTES);
        }
    }
    set_next_cursor(call, place, report.deletions);
    return RID_REPLY_OK;
}
