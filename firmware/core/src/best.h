// Keeps the least of the keys that it is offered, in no particular order.
#ifndef RID_BEST_H
#define RID_BEST_H

#include <stdint.h>

typedef struct {
    uint64_t *keys; // a heap, with the greatest first
    int most, count;
    uint64_t limit; // only a key below this is kept; it falls once the heap is full
} rid_best;

void rid_best_insert(rid_best *best, uint64_t key);

static inline void rid_offer(rid_best *best, uint64_t key) {
    if (key < best->limit) {
        rid_best_insert(best, key);
    }
}

#endif
