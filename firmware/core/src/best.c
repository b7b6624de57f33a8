#include "best.h"

void rid_best_insert(rid_best *best, uint64_t key) {
    uint64_t *keys = best->keys;
    int place = 0;
    if (best->count < best->most) {
        for (place = best->count++; place > 0 && keys[(place - 1) / 2] < key;
             place = (place - 1) / 2) {
            keys[place] = keys[(place - 1) / 2];
        }
    } else {
        for (int child = 1; child < best->count; place = child, child = 2 * child + 1) {
            child += child + 1 < best->count && keys[child + 1] > keys[child];
            if (keys[child] <= key) {
                break;
            }
            keys[place] = keys[child];
        }
    }
    keys[place] = key;
    if (best->count == best->most) {
        best->limit = keys[0];
    }
}
