// Logs of checksummed entries, in which fingers and settings are kept.
#include "internal.h"

enum { FLAG_BYTES = offsetof(rid_entry, head_crc), CHECKED_FROM = offsetof(rid_entry, body_crc) };

// By majority, so that a few bad bits can neither remove an entry nor revive one.
static bool is_raised(uint32_t flag) {
    return flag != UINT32_MAX && count_bits(flag) < 16;
}

static bool raise_flag(rid_store *store, uint32_t offset) {
    static const uint32_t raised = 0;
    return rid_block_write(store, offset, &raised, sizeof raised);
}

static uint32_t head_crc(const rid_entry *entry, size_t head_size) {
    return checksum((const uint8_t *)entry + CHECKED_FROM, head_size - CHECKED_FROM);
}

bool rid_entry_head_intact(const rid_entry *entry, size_t head_size) {
    return entry->head_crc == head_crc(entry, head_size);
}

uint32_t rid_entry_span(const rid_entry *entry, size_t head_size) {
    return (uint32_t)head_size + (entry->size + 3U) / 4 * 4;
}

entry_scan rid_entries_scan(const rid_store *store, uint8_t block, uint32_t head_size,
                            uint32_t keys) {
    return (entry_scan){.next = block_contents(store, block),
                        .limit = block_start(store, block + 1U),
                        .head_size = head_size,
                        .keys = keys};
}

static bool is_entry(const entry_scan *scan, const rid_entry *entry, uint32_t offset) {
    return scan->limit - offset >= scan->head_size && entry->key < scan->keys && entry->size > 0 &&
           scan->limit - offset >= rid_entry_span(entry, scan->head_size) &&
           rid_entry_head_intact(entry, scan->head_size);
}

// Passes over blank and unreadable bytes. False if no entry follows.
static bool seek_entry(entry_scan *scan, const rid_store *store) {
    uint32_t offset = scan->next;
    uint32_t written = 0;
    for (; offset < scan->limit && !is_entry(scan, at(store, offset), offset); offset += 4) {
        if (*(const uint32_t *)at(store, offset) != UINT32_MAX) {
            written = offset + 4 - scan->next;
        }
    }
    scan->litter |= written > 0;
    // A power cut can spoil a head, but then no body follows it.
    scan->lost = (uint8_t)(scan->lost + (written > scan->head_size));
    if (offset < scan->limit) {
        scan->next = offset;
    } else if (written > 0) {
        scan->next = 0;
    }
    return offset < scan->limit;
}

uint32_t rid_entries_next(entry_scan *scan, const rid_store *store) {
    while (seek_entry(scan, store)) {
        uint32_t offset = scan->next;
        const rid_entry *entry = at(store, offset);
        scan->next += rid_entry_span(entry, scan->head_size);
        if (is_raised(entry->committed) && !is_raised(entry->retired)) {
            return offset;
        }
        scan->litter = true;
    }
    return 0;
}

bool rid_entry_fits(const rid_store *store, log_tail tail, uint32_t span) {
    return tail.end != 0 && span <= block_start(store, tail.block + 1U) - tail.end;
}

bool rid_entry_intact(const rid_entry *entry, size_t head_size) {
    return rid_entry_head_intact(entry, head_size) &&
           entry->body_crc == checksum((const uint8_t *)entry + head_size, entry->size);
}

void rid_entry_seal(rid_entry *entry, size_t head_size, entry_body body) {
    entry->size = (uint16_t)(body.size[0] + body.size[1]);
    entry->body_crc = rid_crc32(checksum(body.data[0], body.size[0]), body.data[1], body.size[1]);
    entry->head_crc = head_crc(entry, head_size);
}

uint32_t rid_entry_append(rid_store *store, log_tail *tail, const rid_entry *entry,
                          size_t head_size, entry_body body) {
    uint32_t offset = tail->end;
    uint32_t first = offset + (uint32_t)head_size;
    bool done =
        rid_block_write(store, offset + FLAG_BYTES, (const uint8_t *)entry + FLAG_BYTES,
                        head_size - FLAG_BYTES) &&
        rid_block_write(store, first, body.data[0], body.size[0]) &&
        rid_block_write(store, first + (uint32_t)body.size[0], body.data[1], body.size[1]) &&
        !is_raised(((const rid_entry *)at(store, offset))->retired) &&
        raise_flag(store, offset + (uint32_t)offsetof(rid_entry, committed));
    tail->end = done ? offset + rid_entry_span(entry, head_size) : 0;
    return done ? offset : 0;
}

uint32_t rid_entry_copy(rid_store *store, log_tail *tail, uint32_t offset, size_t head_size) {
    const rid_entry *entry = at(store, offset);
    entry_body body = {.data = {(const uint8_t *)entry + head_size}, .size = {entry->size}};
    return rid_entry_append(store, tail, entry, head_size, body);
}

bool rid_entry_retire(rid_store *store, uint32_t offset) {
    return raise_flag(store, offset + (uint32_t)offsetof(rid_entry, retired));
}
