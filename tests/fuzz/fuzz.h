// What the fuzz targets share: reading their input, and sound samples to try it against.
#ifndef FUZZ_H
#define FUZZ_H

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "ridgeid.h"

enum { FUZZ_FINGERS = 4 };

typedef struct {
    const uint8_t *data;
    size_t size;
} fuzz_input;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Takes a little-endian number of 1 to 4 bytes. Zeros follow the end of the input.
uint32_t fuzz_number(fuzz_input *input, size_t bytes);

// An aligned copy of exactly this size, so that ASan sees any access past it. The caller frees it.
uint8_t *fuzz_copy(const uint8_t *data, size_t size);

// The bundled model, and synthetic fingers: each one's template, and a view of another touch.
fuzz_input fuzz_model_file(void);
const rid_model *fuzz_model(void);
rid_template fuzz_finger(uint32_t index);
rid_template fuzz_view(uint32_t index);

rid_work fuzz_work(void);

// Takes a view and a finger through merging, comparing, indexing and searching.
void fuzz_core(rid_template view, rid_template finger, const rid_model *model);

// While this is set, rid_crc32 returns 0, so that mutated data gets past its checksums.
extern bool fuzz_blind_checksums;

#endif
