// Changes to a store's flash, as (block, offset, value), with checksums blinded. Whatever results
// must open, search, take changes and come to rest.
#include "small_store.h"

enum { BLOCKS = SMALL_STORE_BYTES / RID_STORE_BLOCK, MOST_STEPS = 20000 };

static uint8_t pristine[SMALL_STORE_BYTES];
static uint32_t used[BLOCKS], used_count;

// Something of everything: segments, staged fingers, a deletion, a setting and a blob.
static void build(void) {
    memset(cells, 0xFF, sizeof cells);
    assert(power_up() == RID_STORE_OK);
    assert(rid_store_blob_begin(store, RID_BLOB_TREE, 4) == RID_STORE_OK);
    assert(rid_store_blob_write(store, 0, (const uint8_t *)"tree", 4) == RID_STORE_OK);
    assert(rid_store_blob_commit(store, 0) == RID_STORE_OK);
    for (uint8_t id = 0; id < 4; id++) {
        rid_store_settle(store, fuzz_work());
        rid_record record = sample_record(id, id);
        assert(rid_store_add(store, NULL, &record, false) == RID_STORE_OK);
    }
    assert(rid_store_catch_up(store, fuzz_work()) == RID_STORE_OK);
    assert(rid_store_delete(store, sample_record(1, 1).id) == RID_STORE_OK);
    assert(rid_store_set(store, 1, "setting", 7) == RID_STORE_OK);
    memcpy(pristine, cells, sizeof cells);
    for (uint32_t block = 0; block < BLOCKS; block++) {
        if (!rid_flash_blank(&nor.flash, block * RID_STORE_BLOCK + sizeof(rid_block_stamp), 4)) {
            used[used_count++] = block;
        }
    }
}

static void damage(fuzz_input *input) {
    uint32_t choice = fuzz_number(input, 1);
    uint32_t block = choice < 224 ? used[choice % used_count] : choice % BLOCKS;
    uint32_t offset = block * RID_STORE_BLOCK + fuzz_number(input, 2);
    cells[offset] = (uint8_t)fuzz_number(input, 1);
}

static void read_everything(void) {
    rid_store_report report;
    rid_store_describe(&report, store);
    for (uint16_t slot = 0; slot < RID_STORE_SLOTS; slot++) {
        rid_record record;
        if (rid_store_get(&record, store, slot)) {
            assert(rid_store_find_name(store, record.name, record.name_size) != RID_NO_SLOT);
        }
    }
    for (uint8_t key = 0; key < RID_STORE_SETTINGS; key++) {
        const uint8_t *value = NULL;
        size_t size = 0;
        rid_store_setting(&value, &size, store, key);
    }
    rid_store_deletion(store, report.deletions - 1);
    rid_gallery gallery = rid_store_gallery(store);
    rid_answer answer;
    rid_search(&answer, fuzz_view(0), &gallery, rid_store_model(store), fuzz_work());
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (used_count == 0) {
        fuzz_model();
        fuzz_blind_checksums = true;
        build();
    }
    memcpy(cells, pristine, sizeof cells);
    fuzz_input input = {data, size};
    uint32_t options = fuzz_number(&input, 1);
    if (options & 1) {
        power_up(); // the flash decays while the store is open
    }
    while (input.size > 0) {
        damage(&input);
    }
    if (!(options & 1) && power_up() != RID_STORE_OK) {
        rid_store_reset(store);
    }
    read_everything();
    if (options & 2) {
        rid_record record = sample_record(9, 2);
        rid_store_add(store, NULL, &record, true);
        rid_store_delete(store, sample_record(0, 0).id);
        rid_store_set(store, 1, "other", 5);
    }
    for (int steps = 0; options & 4 && rid_store_step(store, fuzz_work()); steps++) {
        assert(steps < MOST_STEPS);
    }
    return 0;
}
