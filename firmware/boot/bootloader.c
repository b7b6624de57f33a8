// Starts the newest image that is whole and has not failed. It is never updated itself, so it
// parses nothing from outside: the running image receives and checks the next one.
#include "board.h"
#include "cortex_m.h"
#include "slots.h"

// As the factory image leaves the marks: slot 0 holds a good image, and slot 1 none.
__attribute__((used, section(".marks"))) static const rid_slot_marks factory_marks = {
    .sequence = 1,
    .inverse = ~1U,
};

int main(void) {
    const rid_flash *flash = board_flash();
    int slot = rid_slot_choose(flash);
    if (slot >= 0) {
        cortex_m_jump(flash->data + rid_slot_offset(slot) + RID_IMAGE_VECTORS);
    }
    for (;;) { // only a factory image can help now
        uint8_t ignored;
        board_uart_read(&ignored, 1);
        board_idle(UINT32_MAX);
    }
}
