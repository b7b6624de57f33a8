// The journal: one block of small values. When it fills, the live ones move to a new block.
#include "internal.h"

_Static_assert(RID_STORE_SETTINGS *(RID_STORE_SETTING_BYTES + sizeof(rid_entry)) +
                       2 * sizeof(rid_manifest) <
                   RID_BLOCK_ROOM / 2,
               "a renewed journal must have room to spare");

static uint32_t offset_of(const rid_store *store, uint32_t key) {
    return block_start(store, store->journal.block) + store->settings[key];
}

// Makes the entry at `offset` the key's value, or none if it is 0, and retires the one before.
static bool supersede(rid_store *store, uint32_t key, uint32_t offset) {
    bool retired = store->settings[key] == 0 || rid_entry_retire(store, offset_of(store, key));
    store->settings[key] = (uint16_t)(offset % RID_STORE_BLOCK);
    return retired;
}

void rid_journal_open(rid_store *store) {
    uint8_t blocks[MAX_BLOCKS];
    uint32_t count = rid_blocks_list(blocks, store, RID_BLOCK_JOURNAL);
    store->journal.block = NO_BLOCK;
    if (count == 0) {
        return;
    }
    for (uint32_t i = 0; i + 1 < count; i++) {
        rid_block_release(store, blocks[i]);
    }
    store->journal.block = blocks[count - 1];
    entry_scan scan = rid_entries_scan(store, store->journal.block, sizeof(rid_entry), RID_KEYS);
    for (uint32_t offset = 0; (offset = rid_entries_next(&scan, store)) != 0;) {
        supersede(store, ((const rid_entry *)at(store, offset))->key, offset);
    }
    store->journal.end = scan.next;
}

static rid_store_status try_renew(rid_store *store, uint8_t keys) {
    log_tail tail = {0};
    rid_store_status status = rid_block_take(store, &tail.block);
    if (status != RID_STORE_OK) {
        return status;
    }
    tail.end = block_contents(store, tail.block);
    uint16_t settings[RID_KEYS] = {0};
    for (uint32_t key = 0; key < keys && tail.end != 0; key++) {
        if (store->settings[key] == 0) {
            continue;
        }
        uint32_t offset = offset_of(store, key);
        if (rid_entry_fits(store, tail, rid_entry_span(at(store, offset), sizeof(rid_entry)))) {
            offset = rid_entry_copy(store, &tail, offset, sizeof(rid_entry));
            settings[key] = (uint16_t)(offset % RID_STORE_BLOCK);
        }
    }
    // The claim comes last, so the newest journal is always a complete one.
    if (tail.end == 0 || !rid_block_claim_as(store, tail.block, RID_BLOCK_JOURNAL)) {
        rid_block_release(store, tail.block);
        return RID_STORE_FLASH_FAULT;
    }
    if (store->journal.block != NO_BLOCK) {
        rid_block_release(store, store->journal.block);
    }
    store->journal = tail;
    memcpy(store->settings, settings, sizeof settings);
    return RID_STORE_OK;
}

rid_store_status rid_journal_renew(rid_store *store, uint8_t keys) {
    rid_store_status status = RID_STORE_FLASH_FAULT;
    for (int attempt = 0; attempt < ATTEMPTS && status == RID_STORE_FLASH_FAULT; attempt++) {
        status = try_renew(store, keys);
    }
    return status;
}

rid_store_status rid_journal_get(const uint8_t **value, size_t *size, const rid_store *store,
                                 uint8_t key) {
    *value = NULL;
    *size = 0;
    if (store->settings[key] == 0) {
        return RID_STORE_NOT_FOUND;
    }
    const rid_entry *entry = at(store, offset_of(store, key));
    if (!rid_entry_intact(entry, sizeof *entry)) {
        return RID_STORE_DAMAGED;
    }
    *value = (const uint8_t *)(entry + 1);
    *size = entry->size;
    return RID_STORE_OK;
}

bool rid_journal_read(void *value, size_t size, const rid_store *store, uint8_t key) {
    const uint8_t *stored = NULL;
    size_t stored_size = 0;
    if (rid_journal_get(&stored, &stored_size, store, key) != RID_STORE_OK || stored_size != size) {
        return false;
    }
    memcpy(value, stored, size);
    return true;
}

rid_store_status rid_journal_put(rid_store *store, uint8_t key, const void *value, size_t size) {
    if (size == 0) {
        return fault_unless(supersede(store, key, 0));
    }
    rid_entry entry = {.key = key};
    entry_body body = {.data = {value}, .size = {size}};
    rid_entry_seal(&entry, sizeof entry, body);
    uint32_t span = rid_entry_span(&entry, sizeof entry);
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (!rid_entry_fits(store, store->journal, span)) {
            rid_store_status status = rid_journal_renew(store, RID_KEYS);
            if (status != RID_STORE_OK) {
                return status;
            }
            if (!rid_entry_fits(store, store->journal, span)) {
                return RID_STORE_FULL;
            }
        }
        uint32_t offset = rid_entry_append(store, &store->journal, &entry, sizeof entry, body);
        if (offset != 0) {
            return fault_unless(supersede(store, key, offset));
        }
    }
    return RID_STORE_FLASH_FAULT;
}

rid_store_status rid_store_setting(const uint8_t **value, size_t *size, const rid_store *store,
                                   uint8_t key) {
    return key < RID_STORE_SETTINGS ? rid_journal_get(value, size, store, key) : RID_STORE_INVALID;
}

rid_store_status rid_store_set(rid_store *store, uint8_t key, const void *value, size_t size) {
    if (store->refusal != RID_STORE_OK) {
        return store->refusal;
    }
    if (key >= RID_STORE_SETTINGS || size > RID_STORE_SETTING_BYTES) {
        return RID_STORE_INVALID;
    }
    const uint8_t *old = NULL;
    size_t old_size = 0;
    if (rid_journal_get(&old, &old_size, store, key) == RID_STORE_OK && old_size == size &&
        memcmp(old, value, size) == 0) {
        return RID_STORE_OK;
    }
    return rid_journal_put(store, key, value, size);
}
