// The store as a whole: opening, resetting, reporting, and the order of background work.
#include "internal.h"

enum {
    SMALLEST_REGION = 2 << 20,
    LARGEST_REGION = 16 << 20,
    WEAR_GAP = 12, // erases by which a block of fingers may lag behind the others
};

_Static_assert(sizeof(rid_store) <= sizeof(rid_store_memory), "RID_STORE_BYTES is too small");

static bool is_usable(const rid_store_config *config) {
    return config->start % RID_STORE_BLOCK == 0 && config->size % RID_STORE_BLOCK == 0 &&
           config->size >= SMALLEST_REGION && config->size <= LARGEST_REGION &&
           config->start <= config->flash->size &&
           config->size <= config->flash->size - config->start;
}

static rid_store_status load(rid_store *store, rid_store_config config) {
    memset(store, 0, sizeof *store);
    store->config = config;
    store->model = config.model;
    store->journal.block = NO_BLOCK;
    if (!is_usable(&config)) {
        return store->refusal = RID_STORE_INVALID;
    }
    store->block_count = (config.size - RID_BLOB_AREAS * RID_STORE_BLOB_BYTES) / RID_STORE_BLOCK;
    store->refusal = rid_blocks_open(store);
    if (store->refusal == RID_STORE_OK) {
        rid_journal_open(store);
        rid_blobs_open(store);
        rid_index_open(store);
        rid_deletions_open(store);
        rid_fingers_open(store);
    }
    return store->refusal;
}

rid_store_status rid_store_open(rid_store **store, rid_store_memory *memory,
                                const rid_store_config *config) {
    *store = (void *)memory;
    return load(*store, *config);
}

// The first claim of a new epoch voids every other block.
rid_store_status rid_store_reset(rid_store *store) {
    if (store->refusal == RID_STORE_INVALID) {
        return store->refusal;
    }
    store->epoch++;
    rid_store_status status = rid_journal_renew(store, RID_STORE_KEPT_SETTINGS);
    rid_store_status loaded = load(store, store->config);
    return status == RID_STORE_OK ? loaded : status;
}

void rid_store_describe(rid_store_report *report, const rid_store *store) {
    const blob_info *model = &store->blobs[RID_BLOB_MODEL];
    *report = (rid_store_report){
        .fingers = store->finger_count,
        .capacity = store->refusal == RID_STORE_OK ? rid_fingers_capacity(store) : 0,
        .waiting = rid_stage_waiting(store),
        .lost = rid_fingers_erased_unread(store),
        .deletions = store->deletion_count,
        .least_erases = UINT32_MAX,
        .erasing = store->has_blob_litter || rid_merge_has_stale(store),
        .model_damaged = model->place.size > 0 && !model->data,
        .reads = store->reads,
        .read_bytes = store->read_bytes,
    };
    for (uint32_t byte = 0; byte < SLOT_MAP_BYTES; byte++) {
        report->damaged += count_bits(store->damaged[byte]);
    }
    for (uint32_t block = 0; block < store->block_count; block++) {
        const block_info *info = &store->blocks[block];
        report->lost += info->lost;
        report->used_bytes += info->state <= BLOCK_TAKEN ? RID_STORE_BLOCK : 0;
        report->bad_blocks += info->faulty;
        report->erasing |= info->vacating || info->state == BLOCK_DIRTY;
        if (info->erases < report->least_erases) {
            report->least_erases = info->erases;
        }
        if (info->erases > report->most_erases) {
            report->most_erases = info->erases;
        }
    }
    report->erasing &= store->refusal == RID_STORE_OK;
}

step_status rid_store_reclaim_step(rid_store *store) {
    step_status status = rid_blocks_erase_step(store);
    status = status == IDLE ? rid_fingers_compact_step(store) : status;
    return status == IDLE ? rid_merge_step(store) : status;
}

static uint32_t mean_erases(const rid_store *store) {
    uint32_t sum = 0;
    for (uint32_t block = 0; block < store->block_count; block++) {
        sum += store->blocks[block].erases;
    }
    return sum / store->block_count;
}

static bool lags(const rid_store *store, uint8_t block, uint32_t erases) {
    return erases > WEAR_GAP && store->blocks[block].erases < erases - WEAR_GAP;
}

// Fingers that nobody deletes would keep their blocks from ever taking a share of the wear. They
// must lag behind the mean too, or one worn block would draw move after move, and wear further.
static step_status level_wear_step(rid_store *store) {
    uint8_t resting = rid_blocks_least_worn(store, RID_BLOCK_FINGERS);
    uint8_t worn = rid_blocks_most_worn(store, BLOCK_FREE);
    if (resting == NO_BLOCK || worn == NO_BLOCK || !lags(store, resting, mean_erases(store)) ||
        !lags(store, resting, store->blocks[worn].erases) ||
        rid_blocks_least_worn(store, BLOCK_BLANK) != NO_BLOCK) {
        return IDLE;
    }
    store->blocks[resting].vacating = true;
    store->levelling = true;
    return RID_STORE_OK;
}

// Once after each opening, checks what opening had no time for.
static step_status patrol_step(rid_store *store) {
    while (store->patrolled < RID_STORE_SLOTS) {
        if (rid_store_check(store, (uint16_t)store->patrolled++) != RID_STORE_NOT_FOUND) {
            return RID_STORE_OK;
        }
    }
    uint32_t segment = store->patrolled - RID_STORE_SLOTS;
    if (segment >= store->manifest.segment_count) {
        store->patrolled = UINT32_MAX;
        return IDLE;
    }
    store->patrolled++;
    if (!rid_segment_intact(store, store->manifest.segments[segment])) {
        rid_index_discard(store);
    }
    return RID_STORE_OK;
}

static step_status indexing_step(rid_store *store, rid_work work) {
    step_status status = rid_stage_step(store, work);
    return status == IDLE ? rid_store_reclaim_step(store) : status;
}

bool rid_store_step(rid_store *store, rid_work work) {
    step_status status = store->refusal ? store->refusal : indexing_step(store, work);
    status = status == IDLE ? rid_blobs_erase_step(store) : status;
    status = status == IDLE ? level_wear_step(store) : status;
    status = status == IDLE ? patrol_step(store) : status;
    return status == RID_STORE_OK;
}

void rid_store_settle(rid_store *store, rid_work work) {
    while (rid_store_step(store, work)) {
    }
}

rid_store_status rid_store_catch_up(rid_store *store, rid_work work) {
    while (rid_stage_waiting(store) > 0) {
        step_status status = store->model ? indexing_step(store, work) : RID_STORE_NOT_FOUND;
        if (status != RID_STORE_OK) {
            return status == IDLE ? RID_STORE_FULL : (rid_store_status)status;
        }
    }
    return RID_STORE_OK;
}
