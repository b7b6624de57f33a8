// The wire to `ridgeid emulate`, which plays everything around the processor: the far end of the
// serial line, the sensor chip and the pins. host/ridgeid/emulator/bench.py describes the messages.
//
// It runs over semihosting, because QEMU has no fingerprint sensor and its UART takes 25 KB/s.
#ifndef BENCH_H
#define BENCH_H

#include <stddef.h>
#include <stdint.h>

typedef enum {
    BENCH_LISTEN = 'L',
    BENCH_WRITE = 'W',
    BENCH_SPI = 'S',
    BENCH_SPI_UNHEARD = 'U',
    BENCH_RESET_PIN = 'R',
    BENCH_TOUCH_PIN = 'T',
    BENCH_WIPE_PIN = 'P',
    BENCH_ENTROPY = 'E',
    BENCH_CUT = 'C',
    BENCH_FAULT = 'F',
} bench_message;

void bench_open(void);
void bench_tell(bench_message message, uint32_t number, const uint8_t *data, size_t size);
// Takes the answer to the last message, and returns its size.
size_t bench_answer(void *answer);

// Real time, and how much of it has gone on waiting for answers.
uint64_t bench_nanoseconds(void);
uint64_t bench_waited_nanoseconds(void);
_Noreturn void bench_power_off(void);

#endif
