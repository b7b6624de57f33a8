// Random numbers, which grow from the pairing's seed.
#include <string.h>

#include "app.h"
#include "board.h"
#include "crypto.h"

static uint32_t epoch; // 0 until this power-up has its own
static uint64_t draws;

void random_start(void) {
    epoch = 0;
    draws = 0;
}

static bool begin_epoch(void) {
    uint32_t next = 0;
    app_load(&next, sizeof next, APP_SETTING_EPOCH);
    next++;
    if (rid_store_set(app_store, APP_SETTING_EPOCH, &next, sizeof next) != RID_STORE_OK) {
        return false;
    }
    epoch = next;
    return true;
}

// HMAC in counter mode. The secret seed and the counters would do alone, so a board with poor
// entropy is still safe.
bool app_random(uint8_t *data, size_t size) {
    if (epoch == 0 && !begin_epoch()) {
        return false;
    }
    for (size_t done = 0; done < size; done += RID_HMAC_BYTES) {
        struct {
            uint64_t epoch, draw;
            uint8_t entropy[32];
        } input = {epoch, draws++, {0}};
        board_entropy(input.entropy, sizeof input.entropy);
        uint8_t block[RID_HMAC_BYTES];
        rid_hmac(block, keys_seed(), (const uint8_t *)&input, sizeof input);
        memcpy(data + done, block, size - done < sizeof block ? size - done : sizeof block);
    }
    return true;
}
