#include "model.h"

// In a small gallery every finger is tried in several poses, which is worth this many more fingers.
enum { EXTRA_CHANCES = 40 };

rid_status rid_model_open(const rid_model **model, const uint8_t *data, size_t size) {
    const rid_model *opened = (const rid_model *)data;
    size_t header = offsetof(rid_model, projection);
    *model = NULL;
    if (size != sizeof *opened || (uintptr_t)data % 4 != 0 || opened->magic != RID_MODEL_MAGIC ||
        opened->version != RID_MODEL_VERSION || opened->size != size ||
        opened->checksum != rid_crc32(0, data + header, size - header)) {
        return RID_BAD_MODEL;
    }
    *model = opened;
    return RID_OK;
}

uint32_t rid_model_id(const rid_model *model) {
    return model->checksum;
}

int32_t rid_threshold(uint32_t fingers) {
    const int32_t log10_of_2 = 19728; // Q16
    return 4 * RID_SCORE_ONE +
           rid_round(rid_log2((fingers < RID_NO_SLOT ? fingers : RID_NO_SLOT) + EXTRA_CHANCES) *
                         log10_of_2,
                     16);
}
