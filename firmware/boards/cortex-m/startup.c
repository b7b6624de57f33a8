// From reset to main, for the bootloader and for the images.
#include "board.h"
#include "cortex_m.h"

#include <string.h>

extern uint8_t link_data[], link_data_end[], link_data_source[], link_bss[], link_bss_end[];
extern uint8_t link_stack_end[], link_slot[];

int main(void);

const char board_name[] = RID_BOARD_NAME;

uint32_t board_running_slot(void) {
    return (uintptr_t)link_slot;
}

void cortex_m_reset(void) {
    memcpy(link_data, link_data_source, (uintptr_t)link_data_end - (uintptr_t)link_data);
    memset(link_bss, 0, (uintptr_t)link_bss_end - (uintptr_t)link_bss);
    board_start();
    main();
    board_reboot();
}

// Passes on the address that the processor saved, with a fresh stack: the old one may be full.
__attribute__((naked)) void cortex_m_fault(void) {
    __asm("ldr r0, [sp, #24]\n"
          "ldr r1, =link_stack_end\n"
          "mov sp, r1\n"
          "bl board_fault\n"
          ".ltorg");
}

void cortex_m_jump(const void *vectors) {
    const uint32_t *table = vectors;
    NVIC_DISABLE = UINT32_MAX;
    SCB_VECTORS = (uintptr_t)vectors;
    __asm volatile("dsb\n"
                   "msr msp, %0\n"
                   "bx %1"
                   :
                   : "r"(table[0]), "r"(table[1])
                   : "memory");
    __builtin_unreachable();
}

// Every other fault escalates to a hard fault. A board that takes interrupts has its own table.
__attribute__((used, section(".vectors"))) static const struct {
    void *stack;
    void (*reset)(void), (*nmi)(void), (*hard_fault)(void);
} vectors = {link_stack_end, cortex_m_reset, cortex_m_fault, cortex_m_fault};
