// What Cortex-M boards share: start-up code and the processor's own registers.
#ifndef CORTEX_M_H
#define CORTEX_M_H

#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))

#define NVIC_ENABLE REGISTER(0xe000e100)
#define NVIC_DISABLE REGISTER(0xe000e180)
#define SCB_VECTORS REGISTER(0xe000ed08)
#define SCB_RESET_CONTROL REGISTER(0xe000ed0c)

// Where the flash is mapped, from the linker.
extern uint8_t link_flash[];

// Each board gives these two. The bootloader and then the image call board_start before main, so it
// must bear being run twice. board_fault restarts the device.
void board_start(void);
_Noreturn void board_fault(uint32_t pc);

void cortex_m_fault(void);
// Runs the program that has this vector table.
_Noreturn void cortex_m_jump(const void *vectors);

#endif
