// The pool of blocks: what each holds, taking one by its wear, and erasing those released.
#include "internal.h"

enum { BLOCK_SECTORS = RID_STORE_BLOCK / RID_FLASH_SECTOR };

static const rid_block_header *header_of(const rid_store *store, uint32_t block) {
    return at(store, block_start(store, block));
}

static bool is_stamped(const rid_block_header *header) {
    return header->stamp.magic == RID_STORE_MAGIC &&
           header->stamp.crc == checksum(&header->stamp, offsetof(rid_block_stamp, crc));
}

static bool is_foreign(const rid_store *store, const rid_block_header *header) {
    return is_stamped(header) && (header->stamp.version != RID_STORE_VERSION ||
                                  header->stamp.blocks != store->block_count);
}

static const rid_block_claim *claim_of(const rid_store *store, uint32_t block) {
    const rid_block_header *header = header_of(store, block);
    for (int i = 0; i < 2 && !is_foreign(store, header); i++) {
        const rid_block_claim *claim = &header->claims[i];
        if (claim->kind >= RID_BLOCK_FINGERS && claim->kind <= RID_BLOCK_SEGMENT &&
            claim->crc == checksum(claim, offsetof(rid_block_claim, crc))) {
            return claim;
        }
    }
    return NULL;
}

static uint8_t unclaimed_state(const rid_store *store, uint32_t block) {
    const rid_block_header *header = header_of(store, block);
    if (rid_flash_blank(store->config.flash, block_start(store, block), sizeof *header)) {
        return BLOCK_BLANK;
    }
    bool unused = is_stamped(header) && !is_foreign(store, header) && header->taken == UINT32_MAX;
    return unused ? BLOCK_FREE : BLOCK_DIRTY;
}

rid_store_status rid_blocks_open(rid_store *store) {
    bool foreign = false;
    bool claimed = false;
    uint32_t most_erases = 0;
    for (uint32_t block = 0; block < store->block_count; block++) {
        const rid_block_header *header = header_of(store, block);
        const rid_block_claim *claim = claim_of(store, block);
        block_info *info = &store->blocks[block];
        info->state = claim ? (uint8_t)claim->kind : unclaimed_state(store, block);
        info->erases = is_stamped(header) ? header->stamp.erases : 0;
        most_erases = info->erases > most_erases ? info->erases : most_erases;
        foreign |= is_foreign(store, header);
        if (claim && claim->sequence >= store->sequence) {
            store->sequence = claim->sequence;
            store->epoch = claim->epoch;
            claimed = true;
        }
    }
    for (uint32_t block = 0; block < store->block_count; block++) {
        block_info *info = &store->blocks[block];
        if (info->state != BLOCK_BLANK && !is_stamped(header_of(store, block))) {
            info->erases = most_erases; // the count was lost to a power cut
        }
        if (info->state <= RID_BLOCK_SEGMENT && claim_of(store, block)->epoch != store->epoch) {
            rid_block_release(store, (uint8_t)block);
        }
    }
    return foreign && !claimed ? RID_STORE_FOREIGN : RID_STORE_OK;
}

uint32_t rid_blocks_list(uint8_t *list, const rid_store *store, rid_block_kind kind) {
    uint32_t sequences[MAX_BLOCKS];
    uint32_t count = 0;
    for (uint32_t block = 0; block < store->block_count; block++) {
        if (store->blocks[block].state != kind) {
            continue;
        }
        uint32_t sequence = claim_of(store, block)->sequence;
        uint32_t place = count++;
        for (; place > 0 && sequences[place - 1] > sequence; place--) {
            sequences[place] = sequences[place - 1];
            list[place] = list[place - 1];
        }
        sequences[place] = sequence;
        list[place] = (uint8_t)block;
    }
    return count;
}

uint32_t rid_blocks_spare(const rid_store *store) {
    uint32_t count = 0;
    for (uint32_t block = 0; block < store->block_count; block++) {
        count += store->blocks[block].state >= BLOCK_FREE && !store->blocks[block].faulty;
    }
    return count;
}

static uint8_t extreme_of_wear(const rid_store *store, uint8_t state, bool most) {
    uint32_t best = NO_BLOCK;
    for (uint32_t block = 0; block < store->block_count; block++) {
        const block_info *info = &store->blocks[block];
        if (info->state == state &&
            (best == NO_BLOCK || (info->erases < store->blocks[best].erases) != most)) {
            best = block;
        }
    }
    return (uint8_t)best;
}

uint8_t rid_blocks_least_worn(const rid_store *store, uint8_t state) {
    return extreme_of_wear(store, state, false);
}

uint8_t rid_blocks_most_worn(const rid_store *store, uint8_t state) {
    return extreme_of_wear(store, state, true);
}

bool rid_block_write(rid_store *store, uint32_t offset, const void *bytes, size_t size) {
    bool written = rid_flash_write(store->config.flash, offset, bytes, (uint32_t)size);
    store->blocks[block_of(store, offset)].faulty |= !written;
    return written;
}

// Sectors are erased from last to first, so that a blank header means an empty block. The first
// blank sector is erased again, since an erase that was cut short can read as blank.
static uint8_t sectors_to_erase(const rid_store *store, uint8_t block) {
    uint32_t used = BLOCK_SECTORS;
    while (used > 0 && rid_flash_blank(store->config.flash,
                                       block_start(store, block) + (used - 1) * RID_FLASH_SECTOR,
                                       RID_FLASH_SECTOR)) {
        used--;
    }
    return (uint8_t)(used < BLOCK_SECTORS ? used + 1 : used);
}

// Erases the next sector of a block, or of the block already begun. It ends up free or bad.
static void erase_sector(rid_store *store, uint8_t block) {
    if (store->erasing_sectors == 0) {
        store->erasing_block = block;
        store->erasing_sectors = sectors_to_erase(store, block);
    }
    block_info *info = &store->blocks[store->erasing_block];
    uint32_t start = block_start(store, store->erasing_block);
    store->erasing_sectors--;
    uint32_t sector = start + (uint32_t)store->erasing_sectors * RID_FLASH_SECTOR;
    info->faulty |= !rid_flash_erase(store->config.flash, sector);
    if (store->erasing_sectors == 0) {
        rid_block_stamp stamp = {RID_STORE_MAGIC, RID_STORE_VERSION, (uint16_t)store->block_count,
                                 ++info->erases, 0};
        stamp.crc = checksum(&stamp, offsetof(rid_block_stamp, crc));
        bool good = !info->faulty && rid_block_write(store, start, &stamp, sizeof stamp);
        info->state = good ? BLOCK_FREE : BLOCK_BAD;
    }
}

step_status rid_blocks_erase_step(rid_store *store) {
    uint8_t block = rid_blocks_least_worn(store, BLOCK_DIRTY);
    if (block == NO_BLOCK) {
        return IDLE;
    }
    erase_sector(store, block);
    return RID_STORE_OK;
}

// Erases as much as it must to give a free block. Blank ones go first, being the least worn.
static uint8_t free_block(rid_store *store) {
    uint8_t block = rid_blocks_least_worn(store, BLOCK_BLANK);
    if (block == NO_BLOCK && rid_blocks_least_worn(store, BLOCK_FREE) == NO_BLOCK) {
        block = rid_blocks_least_worn(store, BLOCK_DIRTY);
    }
    if (block != NO_BLOCK) {
        do {
            erase_sector(store, block);
        } while (store->erasing_sectors > 0);
    }
    return extreme_of_wear(store, BLOCK_FREE, store->levelling);
}

rid_store_status rid_block_take(rid_store *store, uint8_t *block) {
    static const uint32_t taken = 0;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (rid_blocks_spare(store) == 0) {
            return RID_STORE_FULL;
        }
        uint8_t found = free_block(store);
        if (found == NO_BLOCK) {
            continue;
        }
        uint32_t offset = block_start(store, found) + (uint32_t)offsetof(rid_block_header, taken);
        if (rid_block_write(store, offset, &taken, sizeof taken)) {
            store->blocks[found].state = BLOCK_TAKEN;
            *block = found;
            return RID_STORE_OK;
        }
        store->blocks[found].state = BLOCK_DIRTY;
    }
    return RID_STORE_FLASH_FAULT;
}

static bool write_claims(rid_store *store, uint8_t block, rid_block_claim claim) {
    rid_block_claim claims[] = {claim, claim};
    uint32_t offset = block_start(store, block) + (uint32_t)offsetof(rid_block_header, claims);
    return rid_block_write(store, offset, claims, sizeof claims);
}

bool rid_block_claim_as(rid_store *store, uint8_t block, rid_block_kind kind) {
    rid_block_claim claim = {++store->sequence, store->epoch, (uint16_t)kind, 0};
    claim.crc = checksum(&claim, offsetof(rid_block_claim, crc));
    store->blocks[block].state = (uint8_t)kind;
    return write_claims(store, block, claim);
}

rid_store_status rid_block_start(rid_store *store, uint8_t *block, rid_block_kind kind) {
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        uint8_t taken = NO_BLOCK;
        rid_store_status status = rid_block_take(store, &taken);
        if (status != RID_STORE_OK) {
            return status;
        }
        if (rid_block_claim_as(store, taken, kind)) {
            *block = taken;
            return RID_STORE_OK;
        }
        rid_block_release(store, taken);
    }
    return RID_STORE_FLASH_FAULT;
}

void rid_block_release(rid_store *store, uint8_t block) {
    // Should this fail, the claim is still harmless: the contents are obsolete in their own right.
    write_claims(store, block, (rid_block_claim){0});
    block_info *info = &store->blocks[block];
    *info = (block_info){.erases = info->erases, .state = BLOCK_DIRTY, .faulty = info->faulty};
}
