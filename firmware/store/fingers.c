// Finger records: adding, finding, deleting, and moving them out of blocks that hold dead bytes.
#include "internal.h"

enum {
    HEAD = sizeof(rid_finger_entry),
    // A record and its postings, with their share of what the ends of blocks waste.
    FINGER_BUDGET = RID_FINGER_BYTES + 640,
    // Besides the deletions and the reserve: the journal, two stage blocks, two partly filled.
    OVERHEAD_BLOCKS = DELETION_BLOCKS + RESERVE_BLOCKS + 5,
};

_Static_assert(RID_FINGER_BYTES + HEAD + RID_STORE_NAME_BYTES <= 6144, "a finger exceeds 6 KB");

static const rid_finger_entry *head_of(const rid_store *store, uint32_t slot) {
    return at(store, store->records[slot]);
}

// A head is checked at opening, but may decay afterwards: its fields must never lead astray.
static bool is_plausible(const rid_store *store, uint32_t offset) {
    const rid_finger_entry *head = at(store, offset);
    log_tail place = {offset, block_of(store, offset)};
    return head->number < RID_STORE_FINGERS && head->name_size > 0 &&
           head->name_size <= RID_STORE_NAME_BYTES && head->name_size < head->entry.size &&
           head->entry.size - head->name_size <= RID_TEMPLATE_BYTES &&
           rid_entry_fits(store, place, rid_entry_span(&head->entry, HEAD));
}

static bool has_sound_head(const rid_store *store, uint32_t slot) {
    return store->records[slot] != 0 && rid_entry_head_intact(&head_of(store, slot)->entry, HEAD) &&
           is_plausible(store, store->records[slot]);
}

uint32_t rid_fingers_capacity(const rid_store *store) {
    uint32_t fitting = (store->block_count - OVERHEAD_BLOCKS) * RID_STORE_BLOCK / FINGER_BUDGET;
    return fitting < RID_STORE_FINGERS ? fitting : RID_STORE_FINGERS;
}

uint32_t rid_fingers_erased_unread(const rid_store *store) {
    uint32_t count = 0;
    rid_journal_read(&count, sizeof count, store, RID_KEY_LOST);
    return count;
}

bool rid_store_get(rid_record *record, const rid_store *store, uint16_t slot) {
    if (!is_live(store, slot) || !is_plausible(store, store->records[slot])) {
        return false;
    }
    const rid_finger_entry *head = head_of(store, slot);
    rid_template finger = {(const uint8_t *)(head + 1), (size_t)head->entry.size - head->name_size};
    *record = (rid_record){.name = (const char *)finger.data + finger.size,
                           .name_size = head->name_size,
                           .finger = finger,
                           .number = head->number,
                           .enrolled_here = head->enrolled_here != 0,
                           .crc = head->entry.body_crc};
    memcpy(record->id, head->id, sizeof record->id);
    return true;
}

rid_store_status rid_store_check(rid_store *store, uint16_t slot) {
    if (!is_live(store, slot)) {
        return RID_STORE_NOT_FOUND;
    }
    bool intact = is_plausible(store, store->records[slot]) &&
                  rid_entry_intact(&head_of(store, slot)->entry, HEAD);
    set_bit(store->damaged, slot, !intact);
    return intact ? RID_STORE_OK : RID_STORE_DAMAGED;
}

uint16_t rid_store_find_id(const rid_store *store, const uint8_t *id) {
    for (uint16_t slot = 0; slot < RID_STORE_SLOTS; slot++) {
        if (store->records[slot] != 0 && head_of(store, slot)->id[0] == id[0] &&
            memcmp(head_of(store, slot)->id, id, RID_STORE_ID_BYTES) == 0) {
            return slot;
        }
    }
    return RID_NO_SLOT;
}

uint16_t rid_store_find_name(const rid_store *store, const char *name, size_t size) {
    for (uint16_t slot = 0; slot < RID_STORE_SLOTS; slot++) {
        rid_record record;
        if (rid_store_get(&record, store, slot) && record.name_size == size &&
            memcmp(record.name, name, size) == 0) {
            return slot;
        }
    }
    return RID_NO_SLOT;
}

uint16_t rid_store_find_number(const rid_store *store, uint16_t number) {
    if (number >= RID_STORE_FINGERS || !bit(store->numbers, number)) {
        return RID_NO_SLOT;
    }
    for (uint16_t slot = 0; slot < RID_STORE_SLOTS; slot++) {
        if (store->records[slot] != 0 && head_of(store, slot)->number == number &&
            has_sound_head(store, slot)) {
            return slot;
        }
    }
    return RID_NO_SLOT;
}

const uint8_t *rid_store_numbers(const rid_store *store) {
    return store->numbers;
}

static void recount_numbers(rid_store *store) {
    memset(store->numbers, 0, sizeof store->numbers);
    for (uint32_t slot = 0; slot < RID_STORE_SLOTS; slot++) {
        if (has_sound_head(store, slot)) {
            set_bit(store->numbers, head_of(store, slot)->number, true);
        }
    }
}

// Takes a record out of use for good, which has its block compacted.
static bool drop(rid_store *store, uint16_t slot) {
    uint32_t offset = store->records[slot];
    block_info *block = &store->blocks[block_of(store, offset)];
    block->fingers--;
    block->vacating = true;
    store->finger_count--;
    if (has_sound_head(store, slot)) {
        set_bit(store->numbers, head_of(store, slot)->number, false);
    } else {
        block->lost++;
        recount_numbers(store);
    }
    set_bit(store->live, slot, false);
    set_bit(store->damaged, slot, false);
    store->records[slot] = 0;
    return rid_entry_retire(store, offset);
}

// Puts a committed record to use. An older one with its number gives way: as a deletion if it is
// another finger's. Opening applies the same rule, so moving, repairing and replacing a record
// each take effect with the one write that commits it.
static rid_store_status admit(rid_store *store, uint32_t offset) {
    const rid_finger_entry *head = at(store, offset);
    uint16_t slot = head->entry.key;
    uint16_t older = rid_store_find_number(store, head->number);
    rid_store_status status = RID_STORE_OK;
    if (older != RID_NO_SLOT) {
        const uint8_t *id = head_of(store, older)->id;
        if (memcmp(id, head->id, sizeof head->id) != 0 && !rid_store_is_deleted(store, id)) {
            status = rid_deletions_add(store, id);
        }
        status = drop(store, older) ? status : RID_STORE_FLASH_FAULT;
    }
    if (is_live(store, slot)) {
        drop(store, slot); // the flash has decayed, or was not written by this code
    }
    store->records[slot] = offset;
    store->blocks[block_of(store, offset)].fingers++;
    store->finger_count++;
    set_bit(store->live, slot, true);
    set_bit(store->numbers, head->number, true);
    return status;
}

void rid_fingers_open(rid_store *store) {
    uint8_t blocks[MAX_BLOCKS];
    uint32_t count = rid_blocks_list(blocks, store, RID_BLOCK_FINGERS);
    for (uint32_t i = 0; i < count; i++) {
        entry_scan scan = rid_entries_scan(store, blocks[i], HEAD, RID_STORE_SLOTS);
        for (uint32_t offset = 0; (offset = rid_entries_next(&scan, store)) != 0;) {
            if (is_plausible(store, offset)) {
                admit(store, offset);
            } else {
                scan.lost++;
            }
        }
        store->blocks[blocks[i]].lost = scan.lost;
        store->blocks[blocks[i]].vacating |= scan.litter || scan.lost > 0;
        store->finger_log = (log_tail){scan.next, blocks[i]};
    }
    // A deletion takes effect with its mark, so only the newest can be unfinished.
    const uint8_t *id = rid_store_deletion(store, store->deletion_count - 1);
    uint16_t slot = id ? rid_store_find_id(store, id) : RID_NO_SLOT;
    if (slot != RID_NO_SLOT) {
        drop(store, slot);
    }
}

rid_store_status rid_store_delete(rid_store *store, const uint8_t *id) {
    if (store->refusal != RID_STORE_OK) {
        return store->refusal;
    }
    uint16_t slot = rid_store_find_id(store, id);
    if (slot == RID_NO_SLOT) {
        return rid_store_is_deleted(store, id) ? RID_STORE_OK : rid_deletions_add(store, id);
    }
    rid_store_status status = rid_deletions_add(store, id);
    return status == RID_STORE_OK ? fault_unless(drop(store, slot)) : status;
}

static rid_store_status append(rid_store *store, const rid_entry *entry, entry_body body) {
    log_tail *log = &store->finger_log;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (!rid_entry_fits(store, *log, rid_entry_span(entry, HEAD))) {
            rid_store_status status = rid_block_start(store, &log->block, RID_BLOCK_FINGERS);
            if (status != RID_STORE_OK) {
                return status;
            }
            log->end = block_contents(store, log->block);
        }
        uint32_t offset = rid_entry_append(store, log, entry, HEAD, body);
        if (offset != 0) {
            return admit(store, offset);
        }
        store->blocks[log->block].vacating = true;
    }
    return RID_STORE_FLASH_FAULT;
}

// A slot is free again only once the index has dropped its postings.
static uint16_t free_slot(const rid_store *store) {
    for (uint16_t slot = 0; slot < RID_STORE_SLOTS; slot++) {
        if (store->records[slot] == 0 && !bit(store->manifest.indexed, slot)) {
            return slot;
        }
    }
    return RID_NO_SLOT;
}

// Background work normally keeps ahead of this.
static rid_store_status make_room(rid_store *store, size_t span) {
    while (free_slot(store) == RID_NO_SLOT ||
           !(rid_entry_fits(store, store->finger_log, (uint32_t)span) ||
             rid_index_leaves_room(store))) {
        step_status status = rid_store_reclaim_step(store);
        if (status != RID_STORE_OK) {
            return status == IDLE ? RID_STORE_FULL : (rid_store_status)status;
        }
    }
    return RID_STORE_OK;
}

static rid_store_status choose_number(uint16_t *number, rid_store *store, const rid_record *record,
                                      bool replace) {
    uint16_t same = rid_store_find_id(store, record->id);
    if (same != RID_NO_SLOT && !has_sound_head(store, same)) {
        drop(store, same);
    } else if (same != RID_NO_SLOT) {
        *number = head_of(store, same)->number;
        return rid_store_check(store, same) == RID_STORE_OK ? RID_STORE_EXISTS : RID_STORE_OK;
    }
    if (rid_store_is_deleted(store, record->id)) {
        return RID_STORE_DELETED;
    }
    *number = record->number;
    if (*number != RID_STORE_ANY_NUMBER && bit(store->numbers, *number)) {
        return replace ? RID_STORE_OK : RID_STORE_NUMBER_TAKEN;
    }
    if (*number == RID_STORE_ANY_NUMBER) {
        for (*number = 0; *number < RID_STORE_FINGERS && bit(store->numbers, *number);) {
            ++*number;
        }
    }
    bool fits = store->finger_count < rid_fingers_capacity(store) && *number < RID_STORE_FINGERS;
    return fits ? RID_STORE_OK : RID_STORE_FULL;
}

rid_store_status rid_store_add(rid_store *store, uint16_t *slot, const rid_record *record,
                               bool replace) {
    if (store->refusal != RID_STORE_OK) {
        return store->refusal;
    }
    if (record->name_size == 0 || record->name_size > RID_STORE_NAME_BYTES ||
        (record->number >= RID_STORE_FINGERS && record->number != RID_STORE_ANY_NUMBER) ||
        record->finger.size > RID_TEMPLATE_BYTES || rid_template_check(record->finger) != RID_OK) {
        return RID_STORE_INVALID;
    }
    rid_finger_entry head = {.name_size = (uint8_t)record->name_size,
                             .enrolled_here = record->enrolled_here};
    memcpy(head.id, record->id, sizeof head.id);
    rid_store_status status = choose_number(&head.number, store, record, replace);
    if (status == RID_STORE_OK) {
        status = make_room(store, HEAD + record->finger.size + (record->name_size + 3) / 4 * 4);
    }
    if (status != RID_STORE_OK) {
        return status;
    }
    head.entry.key = free_slot(store);
    if (slot) {
        *slot = head.entry.key;
    }
    entry_body body = {{record->finger.data, record->name},
                       {record->finger.size, record->name_size}};
    rid_entry_seal(&head.entry, HEAD, body);
    return append(store, &head.entry, body);
}

static rid_store_status move_out(rid_store *store, uint8_t block) {
    uint16_t slot = 0;
    while (store->records[slot] == 0 || block_of(store, store->records[slot]) != block) {
        slot++;
    }
    const rid_finger_entry *head = head_of(store, slot);
    if (!has_sound_head(store, slot)) {
        return fault_unless(drop(store, slot));
    }
    // A damaged body moves as it is, with the checksum that tells so.
    bool damaged = bit(store->damaged, slot);
    entry_body body = {.data = {head + 1}, .size = {head->entry.size}};
    rid_store_status status = append(store, &head->entry, body);
    set_bit(store->damaged, slot, damaged);
    return status;
}

step_status rid_fingers_compact_step(rid_store *store) {
    uint8_t chosen = NO_BLOCK;
    for (uint8_t block = 0; block < store->block_count; block++) {
        const block_info *info = &store->blocks[block];
        if (info->vacating &&
            (chosen == NO_BLOCK || info->fingers < store->blocks[chosen].fingers)) {
            chosen = block;
        }
    }
    if (chosen == NO_BLOCK) {
        return IDLE;
    }
    if (store->blocks[store->finger_log.block].vacating) {
        store->finger_log.end = 0;
    }
    if (store->blocks[chosen].fingers > 0) {
        return move_out(store, chosen);
    }
    rid_store_status status = RID_STORE_OK;
    if (store->blocks[chosen].lost > 0) {
        uint32_t lost = rid_fingers_erased_unread(store) + store->blocks[chosen].lost;
        status = rid_journal_put(store, RID_KEY_LOST, &lost, sizeof lost);
    }
    rid_block_release(store, chosen);
    store->levelling = false;
    return status;
}
