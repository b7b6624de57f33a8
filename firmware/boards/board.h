// What the firmware needs from a board. A port implements this file; docs/porting.md explains how.
//
// The start-up code prepares clocks, pins and the UART, and then calls main.
#ifndef BOARD_H
#define BOARD_H

#include "rid_flash.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    BOARD_START_BAUD = 115200,
    BOARD_WATCHDOG_MS = 8000,
};

// Such as "mps2-an386". An update image must name the same board.
extern const char board_name[];

// Takes at most `size` received bytes, without waiting. Bytes that arrive while the firmware
// computes or erases are kept, up to 4 KB.
size_t board_uart_read(uint8_t *data, size_t size);
void board_uart_write(const uint8_t *data, size_t size);
// Lets the last byte leave, then switches. False, with no change, if the rate is out of reach.
bool board_uart_set_baud(uint32_t baud);

// Milliseconds since power-up. It wraps, so compare differences.
uint32_t board_millis(void);
void board_delay_us(uint32_t microseconds);
// Sleeps until a received byte is waiting, or for at most this long.
void board_idle(uint32_t milliseconds);

// Work done since power-up: instructions on QEMU, clock cycles on a real part. It wraps.
uint32_t board_work_count(void);
extern const bool board_counts_instructions;

// Fills a seed with at least 4 bits of entropy a byte. It is raw: hash it before use.
void board_entropy(uint8_t *data, size_t size);

// The whole NOR flash. firmware/boot/layout.h says which part belongs to whom.
const rid_flash *board_flash(void);
// Which of the two image slots this code runs from.
uint32_t board_running_slot(void);

// The sensor's bus: SPI mode 0, most significant bit first. Within one chip-select period, it sends
// and then receives while sending zeros. With `received` NULL, those bytes are dropped.
void board_spi(uint8_t *received, size_t received_size, const uint8_t *sent, size_t sent_size);
// Holds the sensor in reset, or lets it run.
void board_sensor_reset(bool held);

// Drives the touch output, which is low while a finger is on the sensor.
void board_touch_output(bool touched);
// Was the physical reset held through this power-up? Then every finger and key must be erased.
bool board_wipe_requested(void);

// The bootloader starts a watchdog: feed it at least every BOARD_WATCHDOG_MS. Sleeping feeds it
// too, and time spent writing the flash does not count.
void board_feed_watchdog(void);
// Lets the last byte leave the UART, and starts again from the bootloader.
_Noreturn void board_reboot(void);

#endif
