#include "ridgeid.h"

bool is_owner(const uint8_t *frame, rid_template owner, const rid_model *model) {
    static _Alignas(4) uint8_t memory[RID_WORK_BYTES], view[RID_VIEW_BYTES];
    const rid_sensor sensor = {.width = 192, .height = 192, .dpi = 508};
    const rid_work work = {memory, sizeof memory};
    size_t size;
    rid_comparison comparison;
    return rid_extract(view, &size, frame, &sensor, work) == RID_OK &&
           rid_compare(&comparison, (rid_template){view, size}, owner, model, work) == RID_MATCH;
}
