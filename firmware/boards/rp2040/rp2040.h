// The RP2040's registers that this port uses, and the wiring.
#ifndef RP2040_H
#define RP2040_H

#include "cortex_m.h"

#include <stdbool.h>

enum {
    PIN_TX = 0,
    PIN_RX = 1,
    PIN_TOUCH = 2,
    PIN_WIPE = 3,
    PIN_MISO = 16,
    PIN_SELECT = 17,
    PIN_CLOCK = 18,
    PIN_MOSI = 19,
    PIN_SENSOR_RESET = 20,

    CRYSTAL_MHZ = 12,
    CLOCK_MHZ = 133,

    IRQ_ALARM = 0,
    IRQ_UART = 20,
};

// Code that may run while the flash cannot be read.
#define IN_RAM __attribute__((noinline, section(".ram_code")))

#define CLOCK_REF_CONTROL REGISTER(0x40008030)
#define CLOCK_REF_SELECTED REGISTER(0x40008038)
#define CLOCK_SYS_CONTROL REGISTER(0x4000803c)
#define CLOCK_SYS_SELECTED REGISTER(0x40008044)
#define CLOCK_PERI_CONTROL REGISTER(0x40008048)

#define RESETS REGISTER(0x4000c000)
#define RESETS_DONE REGISTER(0x4000c008)
#define POWER_WATCHDOG_SELECT REGISTER(0x40010008)

#define PIN_FUNCTION(pin) REGISTER(0x40014004 + 8 * (pin))
#define PIN_PAD(pin) REGISTER(0x4001c004 + 4 * (pin))
#define GPIO_IN REGISTER(0xd0000004)
#define GPIO_SET REGISTER(0xd0000014)
#define GPIO_CLEAR REGISTER(0xd0000018)
#define GPIO_DRIVE REGISTER(0xd0000024)

#define CRYSTAL_CONTROL REGISTER(0x40024000)
#define CRYSTAL_STATUS REGISTER(0x40024004)
#define CRYSTAL_STARTUP REGISTER(0x4002400c)

#define PLL_STATUS REGISTER(0x40028000)
#define PLL_POWER_DOWN REGISTER(0x40028004)
#define PLL_FEEDBACK REGISTER(0x40028008)
#define PLL_DIVIDERS REGISTER(0x4002800c)

#define UART_DATA REGISTER(0x40034000)
#define UART_FLAGS REGISTER(0x40034018)
#define UART_DIVISOR REGISTER(0x40034024)
#define UART_FRACTION REGISTER(0x40034028)
#define UART_FORMAT REGISTER(0x4003402c)
#define UART_CONTROL REGISTER(0x40034030)
#define UART_INTERRUPTS REGISTER(0x40034038)

#define SPI_FORMAT REGISTER(0x4003c000)
#define SPI_CONTROL REGISTER(0x4003c004)
#define SPI_DATA REGISTER(0x4003c008)
#define SPI_STATUS REGISTER(0x4003c00c)
#define SPI_PRESCALE REGISTER(0x4003c010)

#define TIMER_ALARM REGISTER(0x40054010)
#define TIMER_ARMED REGISTER(0x40054020)
#define TIMER_HIGH REGISTER(0x40054024)
#define TIMER_LOW REGISTER(0x40054028)
#define TIMER_RAISED REGISTER(0x40054034)
#define TIMER_INTERRUPTS REGISTER(0x40054038)

#define WATCHDOG_CONTROL REGISTER(0x40058000)
#define WATCHDOG_LOAD REGISTER(0x40058004)
#define WATCHDOG_TICK REGISTER(0x4005802c)

#define RING_OSCILLATOR_BIT REGISTER(0x4006001c)

#define SSI_FORMAT REGISTER(0x18000000)
#define SSI_FRAMES REGISTER(0x18000004)
#define SSI_ENABLE REGISTER(0x18000008)
#define SSI_DIVISOR REGISTER(0x18000014)
#define SSI_READ_COMMAND REGISTER(0x180000f4)

// Maps the flash with the plain read command, which every chip has, at a quarter of the clock.
// Inlined, because its callers cannot reach code in the flash.
__attribute__((always_inline)) static inline void map_flash(void) {
    SSI_ENABLE = 0;
    SSI_DIVISOR = 4;
    SSI_FORMAT = 31 << 16 | 3 << 8;                  // frames of 32 bits, read as from an EEPROM
    SSI_READ_COMMAND = 0x03 << 24 | 2 << 8 | 6 << 2; // 8 bits of command, 24 of address
    SSI_FRAMES = 0;
    SSI_ENABLE = 1;
}

void uart_start(void);
void uart_interrupt(void);
bool uart_has_bytes(void);
void uart_drain(void);

#endif
