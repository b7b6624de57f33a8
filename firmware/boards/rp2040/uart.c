// UART0, with a ring that its interrupt fills.
#include "board.h"
#include "rp2040.h"

enum {
    RING_BYTES = 8192, // a power of two, and more than the longest request

    FLAG_BUSY = 1 << 3,
    FLAG_RECEIVE_EMPTY = 1 << 4,
    FLAG_SEND_FULL = 1 << 5,
    FORMAT_8N1_WITH_FIFO = 0x70,
    CONTROL_ON = 0x301,
    ON_LEVEL_OR_PAUSE = 0x50,

    LOWEST_BAUD = 1200,
    HIGHEST_BAUD = 3000000,
};

static volatile uint8_t ring[RING_BYTES];
static volatile uint32_t received_count, taken_count;

IN_RAM void uart_interrupt(void) {
    while (!(UART_FLAGS & FLAG_RECEIVE_EMPTY)) {
        uint8_t byte = UART_DATA;
        if (received_count - taken_count < RING_BYTES) {
            ring[received_count++ % RING_BYTES] = byte;
        }
    }
}

void uart_start(void) {
    board_uart_set_baud(BOARD_START_BAUD);
    UART_INTERRUPTS = ON_LEVEL_OR_PAUSE;
}

bool uart_has_bytes(void) {
    return received_count != taken_count;
}

void uart_drain(void) {
    while (UART_FLAGS & FLAG_BUSY) {
    }
}

size_t board_uart_read(uint8_t *data, size_t size) {
    size_t count = 0;
    for (; count < size && uart_has_bytes(); taken_count++) {
        data[count++] = ring[taken_count % RING_BYTES];
    }
    board_feed_watchdog();
    return count;
}

void board_uart_write(const uint8_t *data, size_t size) {
    for (size_t i = 0; i < size; i++) {
        while (UART_FLAGS & FLAG_SEND_FULL) {
        }
        UART_DATA = data[i];
        board_feed_watchdog(); // a long reply at a low rate outlasts it
    }
}

bool board_uart_set_baud(uint32_t baud) {
    if (baud < LOWEST_BAUD || baud > HIGHEST_BAUD) {
        return false;
    }
    uint32_t divisor = (4 * CLOCK_MHZ * 1000000 + baud / 2) / baud; // of clock / 16, in 64ths
    uart_drain();
    UART_CONTROL = 0;
    UART_DIVISOR = divisor / 64;
    UART_FRACTION = divisor % 64;
    UART_FORMAT = FORMAT_8N1_WITH_FIFO; // this write also latches the divisor
    UART_CONTROL = CONTROL_ON;
    return true;
}
