// Allocation from the caller's work memory. A function gets its rid_work by value, so all that it
// took is free again when it returns; one that gets a pointer leaves its results there.
#ifndef RID_WORK_H
#define RID_WORK_H

#include "ridgeid.h"

// Aligned to 8 bytes. Once one request fails, all later ones do: checking the last is enough.
static inline void *rid_take(rid_work *work, size_t size) {
    size_t padding = (size_t)(-(uintptr_t)work->memory & 7);
    if (work->memory == NULL || padding + size > work->size) {
        *work = (rid_work){NULL, 0};
        return NULL;
    }
    uint8_t *start = work->memory + padding;
    *work = (rid_work){start + size, work->size - padding - size};
    return start;
}

#define RID_TAKE(work, type, count) ((type *)rid_take((work), sizeof(type) * (size_t)(count)))

#endif
