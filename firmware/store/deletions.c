// The ids that were deleted, in a few blocks of which the oldest makes way for a new one.
#include "internal.h"

enum { PER_BLOCK = RID_BLOCK_DELETION_COUNT };

_Static_assert((DELETION_BLOCKS - 1) * PER_BLOCK >= RID_STORE_DELETIONS, "too few blocks");

static uint32_t offset_of(const rid_store *store, uint32_t place) {
    return block_contents(store, store->deletion_blocks[place / PER_BLOCK]) +
           place % PER_BLOCK * (uint32_t)sizeof(rid_deletion);
}

void rid_deletions_open(rid_store *store) {
    uint8_t blocks[MAX_BLOCKS];
    uint32_t count = rid_blocks_list(blocks, store, RID_BLOCK_DELETIONS);
    const uint8_t *oldest = blocks;
    for (; count > DELETION_BLOCKS; count--) {
        rid_block_release(store, *oldest++);
    }
    memcpy(store->deletion_blocks, oldest, count);
    uint32_t end = count * PER_BLOCK;
    while (end > 0 && end > (count - 1) * PER_BLOCK &&
           rid_flash_blank(store->config.flash, offset_of(store, end - 1), sizeof(rid_deletion))) {
        end--;
    }
    if (count > 0 && end == (count - 1) * PER_BLOCK) {
        rid_block_release(store, oldest[count - 1]); // claimed, but never used
    }
    store->deletion_count = end;
}

static rid_store_status extend(rid_store *store) {
    if (store->deletion_count == DELETION_BLOCKS * PER_BLOCK) {
        rid_block_release(store, store->deletion_blocks[0]);
        memmove(store->deletion_blocks, store->deletion_blocks + 1, DELETION_BLOCKS - 1);
        store->deletion_count -= PER_BLOCK;
    }
    uint8_t *block = &store->deletion_blocks[store->deletion_count / PER_BLOCK];
    return rid_block_start(store, block, RID_BLOCK_DELETIONS);
}

rid_store_status rid_deletions_add(rid_store *store, const uint8_t *id) {
    rid_deletion deletion = {.crc = checksum(id, RID_STORE_ID_BYTES)};
    memcpy(deletion.id, id, sizeof deletion.id);
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        rid_store_status status = store->deletion_count % PER_BLOCK ? RID_STORE_OK : extend(store);
        if (status != RID_STORE_OK) {
            return status;
        }
        uint32_t offset = offset_of(store, store->deletion_count++);
        if (rid_block_write(store, offset, &deletion, sizeof deletion)) {
            return RID_STORE_OK;
        }
        // Leave the rest of a block that has failed.
        store->deletion_count = (store->deletion_count + PER_BLOCK - 1) / PER_BLOCK * PER_BLOCK;
    }
    return RID_STORE_FLASH_FAULT;
}

const uint8_t *rid_store_deletion(const rid_store *store, uint32_t place) {
    if (place >= store->deletion_count) {
        return NULL;
    }
    const rid_deletion *deletion = at(store, offset_of(store, place));
    bool blank = rid_flash_blank(store->config.flash, offset_of(store, place), sizeof *deletion);
    return !blank && deletion->crc == checksum(deletion->id, sizeof deletion->id) ? deletion->id
                                                                                  : NULL;
}

bool rid_store_is_deleted(const rid_store *store, const uint8_t *id) {
    uint32_t crc = checksum(id, RID_STORE_ID_BYTES);
    for (uint32_t first = 0; first < store->deletion_count; first += PER_BLOCK) {
        const rid_deletion *deletions = at(store, offset_of(store, first));
        for (uint32_t i = 0; i < PER_BLOCK && first + i < store->deletion_count; i++) {
            if (deletions[i].crc == crc && memcmp(deletions[i].id, id, RID_STORE_ID_BYTES) == 0) {
                return true;
            }
        }
    }
    return false;
}
