// Any sequence of changes, background steps and power cuts. After each cut the store must hold the
// state before or after the change that it interrupted, and at the end exactly its postings.
#include "small_store.h"

enum { IDS = 32, NUMBERS = 24, KEYS = 8, MOST_CHANGES = 48 };

typedef struct {
    uint16_t numbers[IDS]; // 1 + a finger's number, or 0
    bool deleted[IDS];
    uint8_t settings[KEYS]; // a value's length
} contents;

static contents observe(void) {
    contents seen = {0};
    for (uint8_t id = 0; id < IDS; id++) {
        seen.deleted[id] = rid_store_is_deleted(store, sample_record(id, 0).id);
    }
    for (uint16_t slot = 0; slot < MOST_CHANGES; slot++) {
        rid_record record;
        if (rid_store_get(&record, store, slot)) {
            uint8_t id = record.id[0];
            assert(id < IDS && seen.numbers[id] == 0);
            assert(record.finger.size == fuzz_finger(id).size);
            assert(memcmp(record.finger.data, fuzz_finger(id).data, record.finger.size) == 0);
            seen.numbers[id] = record.number + 1;
        }
    }
    for (uint8_t key = 0; key < KEYS; key++) {
        const uint8_t *value = NULL;
        size_t size = 0;
        assert(rid_store_setting(&value, &size, store, key) != RID_STORE_DAMAGED);
        seen.settings[key] = (uint8_t)size;
    }
    return seen;
}

static bool alike(const contents *a, const contents *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

static void add(contents *state, uint8_t id, uint16_t number) {
    rid_record record = sample_record(id, number);
    rid_store_add(store, NULL, &record, true);
    if (state->numbers[id] == 0 && !state->deleted[id]) {
        for (int other = 0; other < IDS; other++) {
            state->deleted[other] |= state->numbers[other] == number + 1;
            state->numbers[other] = state->deleted[other] ? 0 : state->numbers[other];
        }
        state->numbers[id] = number + 1;
    }
}

// Makes one change, to the store and to the state that is expected of it.
static void change(contents *state, fuzz_input *input) {
    uint32_t what = fuzz_number(input, 1);
    uint8_t argument = (uint8_t)fuzz_number(input, 1);
    uint8_t id = argument % IDS;
    if (what == 0xFF) {
        rid_store_reset(store);
        contents kept = {0};
        memcpy(kept.settings, state->settings, RID_STORE_KEPT_SETTINGS);
        *state = kept;
    } else if (what % 5 < 2) {
        add(state, id, (uint16_t)(what / 5 % NUMBERS));
    } else if (what % 5 == 2) {
        rid_store_delete(store, sample_record(id, 0).id);
        state->deleted[id] = true;
        state->numbers[id] = 0;
    } else if (what % 5 == 3) {
        rid_store_set(store, what / 5 % KEYS, fuzz_finger(0).data, argument);
        state->settings[what / 5 % KEYS] = argument;
    } else {
        for (int steps = argument; steps > 0 && rid_store_step(store, fuzz_work()); steps--) {
        }
    }
}

static uint64_t digest(rid_posting posting, uint16_t word) {
    posting.slot = word;
    return rid_crc32(0, (const uint8_t *)&posting, sizeof posting);
}

static uint64_t expected_digest(uint8_t id) {
    static uint64_t digests[FUZZ_FINGERS];
    if (digests[id % FUZZ_FINGERS] == 0) {
        rid_posting postings[RID_FINGER_POSTINGS];
        uint16_t words[RID_FINGER_POSTINGS];
        size_t count = 0;
        rid_index(postings, words, &count, fuzz_finger(id), 0, fuzz_model(), fuzz_work());
        for (size_t i = 0; i < count; i++) {
            digests[id % FUZZ_FINGERS] += digest(postings[i], words[i]);
        }
    }
    return digests[id % FUZZ_FINGERS];
}

static void check_index(void) {
    assert(rid_store_catch_up(store, fuzz_work()) == RID_STORE_OK);
    uint64_t digests[RID_STORE_SLOTS] = {0};
    rid_gallery gallery = rid_store_gallery(store);
    for (uint16_t word = 0; word < RID_WORDS; word++) {
        const rid_posting *run = NULL;
        uint32_t cursor = 0;
        for (size_t count = 0; (count = gallery.postings(store, &run, &cursor, word)) > 0;) {
            for (size_t i = 0; i < count; i++) {
                digests[run[i].slot] += digest(run[i], word);
            }
        }
    }
    for (uint16_t slot = 0; slot < RID_STORE_SLOTS; slot++) {
        rid_record record;
        if (rid_store_get(&record, store, slot)) {
            assert(rid_store_check(store, slot) == RID_STORE_OK);
            assert(digests[slot] == expected_digest(record.id[0]));
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_input input = {data, size};
    memset(cells, 0xFF, sizeof cells);
    assert(power_up() == RID_STORE_OK);
    contents state = {0};
    for (int changes = 0; changes < MOST_CHANGES && input.size > 0; changes++) {
        uint32_t cut = fuzz_number(&input, 1);
        nor.cut_at = cut < 128 ? 0 : nor.operations + cut - 127;
        nor.seed = (uint32_t)size;
        contents before = state;
        change(&state, &input);
        bool was_cut = nor.cut_at != 0 && nor.operations >= nor.cut_at;
        if (was_cut) {
            assert(power_up() == RID_STORE_OK);
        }
        contents seen = observe();
        assert(alike(&seen, &state) || (was_cut && alike(&seen, &before)));
        state = seen;
    }
    nor.cut_at = 0;
    check_index();
    rid_store_report report;
    rid_store_describe(&report, store);
    assert(report.lost == 0 && report.damaged == 0);
    return 0;
}
