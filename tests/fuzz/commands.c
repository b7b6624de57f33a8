// Any commands with any bodies, as the holder of a key could send them.
//
// Each step is a command's code, a size of two bytes, and a body. Three more codes act around them.
#include "app.h"
#include "desktop_board.h"

enum { LAY_FINGER = 253, WAIT = 254, USE_KEY = 255, MOST_STEPS = 24 };

static void dispatch(uint32_t code, fuzz_input body, uint8_t key_number) {
    static _Alignas(4) uint8_t reply[RID_BODY_BYTES];
    uint8_t *copy = fuzz_copy(body.data, body.size);
    app_call call = {copy, body.size, reply, 0, key_number};
    rid_reply status = app_dispatch(code, &call);
    assert(call.reply_size <= sizeof reply);
    if (key_number >= RID_KEY_FIRST_CONTROLLER && status == RID_REPLY_OK) {
        assert(code == RID_COMMAND_SENSE || code == RID_COMMAND_TOUCH);
        assert(code == RID_COMMAND_SENSE || ((const rid_verdict *)reply)->score == 0);
    }
    free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_input input = {data, size};
    uint8_t key_number = RID_KEY_OWNER;
    desktop_start();
    for (int step = 0; step < MOST_STEPS && input.size > 0; step++) {
        uint32_t code = fuzz_number(&input, 1);
        uint32_t number = fuzz_number(&input, 2);
        if (code == USE_KEY) {
            key_number = number % RID_KEY_NUMBERS;
        } else if (code == WAIT) {
            desktop_wait(4 * number);
        } else if (code == LAY_FINGER) {
            fuzz_input pixels = desktop_take(&input, number);
            desktop_touch(pixels.data, pixels.size);
        } else {
            dispatch(code, desktop_take(&input, number % (RID_BODY_BYTES + 1)), key_number);
        }
    }
    assert(keys_find(RID_KEY_OWNER));
    return 0;
}
