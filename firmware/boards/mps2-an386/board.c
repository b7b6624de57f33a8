// QEMU's mps2-an386, run with -icount shift=7: an instruction takes 128 ns, or 3.2 timer ticks.
//
// Those timers stand still while the bench is asked, so they count work alone. The clock is the
// host's, but work never takes longer on it than on the part: a busy host makes no command miss its
// deadline. Delays take no time, since the chip models do not keep any.
#include "board.h"
#include "bench.h"
#include "cortex_m.h"

#include <string.h>

#define TIMER_CONTROL REGISTER(0x40000000)
#define TIMER_VALUE REGISTER(0x40000004)
#define TIMER_RELOAD REGISTER(0x40000008)
#define WATCHDOG_LOAD REGISTER(0x40008000)
#define WATCHDOG_CONTROL REGISTER(0x40008008)
#define WATCHDOG_FEED REGISTER(0x4000800c)
#define MPU_CONTROL REGISTER(0xe000ed94)
#define MPU_REGION_BASE REGISTER(0xe000ed9c)
#define MPU_REGION_RULES REGISTER(0xe000eda0)

enum {
    BELOW_RAM = 0x1fff0000,
    NO_ACCESS_TO_64_KB = 15 << 1 | 1,
    MPU_ON_OVER_DEFAULT_MAP = 5,
    TIMER_ENABLE = 1,
    WATCHDOG_NMI_THEN_RESET = 3,
    SYSTEM_RESET = 0x05fa0004,
    TICKS_PER_WORK_MS = 320000, // of a part that runs 100 M instructions a second
    NANOSECONDS_PER_MS = 1000000,
    NANOSECONDS_PER_8_TICKS = 8 * NANOSECONDS_PER_MS / TICKS_PER_WORK_MS,
    LONGEST_IDLE_MS = 1000,
    LOWEST_BAUD = 1200,
    HIGHEST_BAUD = 3000000,
};

const bool board_counts_instructions = true;

static uint8_t received[4096]; // as much as the bench answers with
static size_t received_count, taken_count;

void board_start(void) {
    // QEMU ignores accesses below the RAM, so without this a stack would overflow unnoticed.
    MPU_REGION_BASE = BELOW_RAM;
    MPU_REGION_RULES = NO_ACCESS_TO_64_KB;
    MPU_CONTROL = MPU_ON_OVER_DEFAULT_MAP;
    if (!(TIMER_CONTROL & TIMER_ENABLE)) {
        TIMER_RELOAD = UINT32_MAX;
        TIMER_CONTROL = TIMER_ENABLE;
    }
    WATCHDOG_LOAD = (uint32_t)BOARD_WATCHDOG_MS * TICKS_PER_WORK_MS;
    WATCHDOG_CONTROL = WATCHDOG_NMI_THEN_RESET;
    bench_open();
}

void board_idle(uint32_t milliseconds) {
    if (taken_count == received_count) {
        board_feed_watchdog();
        bench_tell(BENCH_LISTEN, milliseconds < LONGEST_IDLE_MS ? milliseconds : LONGEST_IDLE_MS,
                   NULL, 0);
        received_count = bench_answer(received);
        taken_count = 0;
    }
}

size_t board_uart_read(uint8_t *data, size_t size) {
    board_idle(0);
    size_t waiting = received_count - taken_count;
    size = size < waiting ? size : waiting;
    memcpy(data, received + taken_count, size);
    taken_count += size;
    return size;
}

void board_uart_write(const uint8_t *data, size_t size) {
    bench_tell(BENCH_WRITE, 0, data, size);
}

bool board_uart_set_baud(uint32_t baud) {
    return baud >= LOWEST_BAUD && baud <= HIGHEST_BAUD;
}

// The timer wraps sooner than the count, but never between two feedings of the watchdog.
static uint64_t work_ticks(void) {
    static uint64_t ticks;
    ticks += (uint32_t)(~TIMER_VALUE - (uint32_t)ticks);
    return ticks;
}

uint32_t board_millis(void) {
    static uint64_t now, real_before, part_before; // nanoseconds
    uint64_t real = bench_nanoseconds();
    uint64_t part = work_ticks() * NANOSECONDS_PER_8_TICKS / 8 + bench_waited_nanoseconds();
    now += real - real_before < part - part_before ? real - real_before : part - part_before;
    real_before = real;
    part_before = part;
    return now / NANOSECONDS_PER_MS;
}

void board_delay_us(uint32_t microseconds) {
    (void)microseconds;
}

uint32_t board_work_count(void) {
    return (work_ticks() * 5 + 8) / 16;
}

void board_entropy(uint8_t *data, size_t size) {
    bench_tell(BENCH_ENTROPY, size, NULL, 0);
    bench_answer(data);
}

void board_spi(uint8_t *answer, size_t answer_size, const uint8_t *sent, size_t sent_size) {
    bench_tell(answer ? BENCH_SPI : BENCH_SPI_UNHEARD, answer_size, sent, sent_size);
    if (answer) {
        bench_answer(answer);
    }
}

void board_sensor_reset(bool held) {
    bench_tell(BENCH_RESET_PIN, !held, NULL, 0);
}

void board_touch_output(bool touched) {
    bench_tell(BENCH_TOUCH_PIN, !touched, NULL, 0);
}

bool board_wipe_requested(void) {
    uint8_t level = 1;
    bench_tell(BENCH_WIPE_PIN, 0, NULL, 0);
    bench_answer(&level);
    return !level;
}

void board_feed_watchdog(void) {
    WATCHDOG_FEED = 1;
    work_ticks();
}

void board_reboot(void) {
    for (;;) {
        SCB_RESET_CONTROL = SYSTEM_RESET;
    }
}

void board_fault(uint32_t pc) {
    bench_tell(BENCH_FAULT, pc, NULL, 0);
    board_reboot();
}
