#include "fuzz.h"

#include <stdio.h>

bool fuzz_blind_checksums;

uint32_t __real_rid_crc32(uint32_t crc, const uint8_t *data, size_t size);

uint32_t __wrap_rid_crc32(uint32_t crc, const uint8_t *data, size_t size) {
    if (!fuzz_blind_checksums) {
        return __real_rid_crc32(crc, data, size);
    }
    const volatile uint8_t *bytes = data;
    return size > 0 ? (bytes[0] | bytes[size - 1]) & 0 : 0; // ASan still checks the range
}

uint32_t fuzz_number(fuzz_input *input, size_t bytes) {
    uint32_t number = 0;
    for (size_t i = 0; i < bytes && input->size > 0; i++, input->size--) {
        number |= (uint32_t)*input->data++ << 8 * i;
    }
    return number;
}

uint8_t *fuzz_copy(const uint8_t *data, size_t size) {
    uint8_t *copy = malloc(size);
    assert(copy);
    return memcpy(copy, data, size);
}

// Reads a file that prepare.py wrote, on first use.
static fuzz_input sample(fuzz_input *kept, const char *name, uint32_t index) {
    static uint8_t buffer[1 << 20];
    if (!kept->data) {
        char path[sizeof FUZZ_SAMPLES + 32];
        snprintf(path, sizeof path, FUZZ_SAMPLES "/%s-%u", name, index);
        FILE *file = fopen(path, "rb");
        assert(file);
        kept->size = fread(buffer, 1, sizeof buffer, file);
        kept->data = fuzz_copy(buffer, kept->size);
        fclose(file);
    }
    return *kept;
}

fuzz_input fuzz_model_file(void) {
    static fuzz_input kept;
    return sample(&kept, "model", 0);
}

const rid_model *fuzz_model(void) {
    static const rid_model *model;
    if (!model) {
        assert(rid_model_open(&model, fuzz_model_file().data, fuzz_model_file().size) == RID_OK);
    }
    return model;
}

static rid_template template_sample(fuzz_input *kept, const char *name, uint32_t index) {
    fuzz_input file = sample(&kept[index % FUZZ_FINGERS], name, index % FUZZ_FINGERS);
    return (rid_template){file.data, file.size};
}

rid_template fuzz_finger(uint32_t index) {
    static fuzz_input kept[FUZZ_FINGERS];
    return template_sample(kept, "finger", index);
}

rid_template fuzz_view(uint32_t index) {
    static fuzz_input kept[FUZZ_FINGERS];
    return template_sample(kept, "view", index);
}

rid_work fuzz_work(void) {
    static _Alignas(8) uint8_t memory[RID_WORK_BYTES];
    return (rid_work){memory, sizeof memory};
}

typedef struct {
    rid_template finger;
    size_t count;
    rid_posting postings[RID_FINGER_POSTINGS];
    uint16_t words[RID_FINGER_POSTINGS];
} lone_finger;

static size_t postings(void *context, const rid_posting **run, uint32_t *cursor, uint16_t word) {
    const lone_finger *lone = context;
    assert(word < RID_WORDS);
    while (*cursor < lone->count) {
        *run = &lone->postings[*cursor];
        if (lone->words[(*cursor)++] == word) {
            return 1;
        }
    }
    return 0;
}

static rid_template template_of(void *context, uint16_t slot) {
    assert(slot == 0);
    return ((const lone_finger *)context)->finger;
}

static bool index_finger(lone_finger *lone, rid_template finger, const rid_model *model) {
    if (rid_index(lone->postings, lone->words, &lone->count, finger, 0, model, fuzz_work()) !=
        RID_OK) {
        return false;
    }
    assert(lone->count <= RID_FINGER_POSTINGS);
    assert(finger.size + lone->count * sizeof(rid_posting) <= RID_FINGER_BYTES);
    for (size_t i = 0; i < lone->count; i++) {
        assert(lone->words[i] < RID_WORDS && (i == 0 || lone->words[i - 1] <= lone->words[i]));
    }
    return true;
}

void fuzz_core(rid_template view, rid_template finger, const rid_model *model) {
    static _Alignas(4) uint8_t merged[RID_TEMPLATE_BYTES];
    size_t size = 0;
    if (rid_merge(merged, &size, (rid_template[]){view, finger}, 2, model, fuzz_work()) == RID_OK) {
        assert(rid_template_check((rid_template){merged, size}) == RID_OK);
    }
    rid_comparison comparison;
    rid_compare(&comparison, view, finger, model, fuzz_work());

    // A record can decay after it was indexed, so a malformed one is searched too.
    lone_finger lone = {.finger = finger};
    if (index_finger(&lone, finger, model) || index_finger(&lone, fuzz_finger(0), model)) {
        rid_gallery gallery = {&lone, 1, 1, (const uint8_t[]){1}, postings, template_of, NULL};
        rid_answer answer;
        rid_search(&answer, view, &gallery, model, fuzz_work());
    }
}
