// The RP2040's clocks, pins, timer, watchdog and sensor bus. The second core stays asleep.
#include "board.h"
#include "rp2040.h"

enum {
    BLOCK_PLL = 1 << 12,
    BLOCKS_IN_USE = 1 << 5 | 1 << 8 | 1 << 16 | 1 << 21 | 1 << 22, // pins, pads, SPI, timer, UART
    ALL_BUT_OSCILLATORS = 0x1fffc,

    CRYSTAL_ON = 0xfabaa0,
    CRYSTAL_SETTLING = 282, // times 256 periods: 6 ms
    PLL_ONLY_DIVIDERS_OFF = 0x0c,
    PLL_ALL_ON = 0x04,
    PLL_BY_12 = 6 << 16 | 2 << 12,
    REF_FROM_CRYSTAL = 2,
    SYS_FROM_REF = 0,
    SYS_FROM_PLL = 1,
    PERI_ON = 1 << 11,

    TICK_ON = 1 << 9,
    WATCHDOG_ON = 1 << 30,
    WATCHDOG_COUNTS_PER_MS = 2000, // it counts twice a microsecond (erratum RP2040-E1)

    FUNCTION_SPI = 1,
    FUNCTION_UART = 2,
    FUNCTION_GPIO = 5,
    PAD_PULLED_UP = 0x5a,

    SPI_MODE_0_BYTES = 7,
    SPI_DIVISOR = 18, // 7.4 MHz
    SPI_ON = 1 << 1,
    SPI_HAS_BYTE = 1 << 2,
    SPI_FIFO_BYTES = 8,

    ALARM = 1,
    SHORTEST_SLEEP_US = 1000, // an alarm that is set too late would never ring
    LONGEST_IDLE_MS = 1000,
    WIPE_HOLD_MS = 3000,
    PULL_UP_US = 100,
    SAMPLES_PER_RANDOM_BIT = 8,
    FIRST_IRQ = 16,
    HARD_FAULT = 3,
};

static const uint32_t TOP_BIT = 1U << 31;

const bool board_counts_instructions = false;

static uint32_t idle_us;

static void wait_for(volatile uint32_t *status, uint32_t bits) {
    while ((*status & bits) != bits) {
    }
}

static void release(uint32_t blocks) {
    RESETS &= ~blocks;
    wait_for(&RESETS_DONE, blocks);
}

static void start_clocks(void) {
    CRYSTAL_STARTUP = CRYSTAL_SETTLING;
    CRYSTAL_CONTROL = CRYSTAL_ON;
    wait_for(&CRYSTAL_STATUS, TOP_BIT);
    CLOCK_REF_CONTROL = REF_FROM_CRYSTAL;
    wait_for(&CLOCK_REF_SELECTED, 1 << REF_FROM_CRYSTAL);
    CLOCK_SYS_CONTROL = SYS_FROM_REF;
    wait_for(&CLOCK_SYS_SELECTED, 1 << SYS_FROM_REF);

    RESETS |= BLOCK_PLL;
    release(BLOCK_PLL);
    PLL_FEEDBACK = CLOCK_MHZ; // times the crystal's 12 MHz, and then divided by 12
    PLL_POWER_DOWN = PLL_ONLY_DIVIDERS_OFF;
    wait_for(&PLL_STATUS, TOP_BIT);
    PLL_DIVIDERS = PLL_BY_12;
    PLL_POWER_DOWN = PLL_ALL_ON;

    CLOCK_SYS_CONTROL = SYS_FROM_PLL;
    wait_for(&CLOCK_SYS_SELECTED, 1 << SYS_FROM_PLL);
    CLOCK_PERI_CONTROL = PERI_ON;
}

static void start_watchdog(void) {
    WATCHDOG_TICK = TICK_ON | CRYSTAL_MHZ; // also the timer's microsecond
    POWER_WATCHDOG_SELECT = ALL_BUT_OSCILLATORS;
    board_feed_watchdog();
    WATCHDOG_CONTROL = WATCHDOG_ON;
}

// Inputs are pulled up, so that a missing sensor reads as 0xff and an open line as idle.
static void start_pins(void) {
    static const uint8_t pins[][2] = {
        {PIN_TX, FUNCTION_UART},    {PIN_RX, FUNCTION_UART},   {PIN_MISO, FUNCTION_SPI},
        {PIN_MOSI, FUNCTION_SPI},   {PIN_CLOCK, FUNCTION_SPI}, {PIN_SELECT, FUNCTION_GPIO},
        {PIN_TOUCH, FUNCTION_GPIO}, {PIN_WIPE, FUNCTION_GPIO}, {PIN_SENSOR_RESET, FUNCTION_GPIO},
    };
    const uint32_t outputs = 1 << PIN_SELECT | 1 << PIN_TOUCH | 1 << PIN_SENSOR_RESET;
    GPIO_SET = outputs;
    GPIO_DRIVE = outputs;
    for (size_t i = 0; i < sizeof pins / sizeof *pins; i++) {
        PIN_PAD(pins[i][0]) = PAD_PULLED_UP;
        PIN_FUNCTION(pins[i][0]) = pins[i][1];
    }
}

static void set_pin(int pin, bool level) {
    *(level ? &GPIO_SET : &GPIO_CLEAR) = 1U << pin;
}

IN_RAM static void alarm_interrupt(void) {
    TIMER_RAISED = ALARM;
}

static void start_interrupts(void) {
    static _Alignas(256) void (*volatile vectors[FIRST_IRQ + IRQ_UART + 1])(void);
    vectors[HARD_FAULT] = cortex_m_fault;
    vectors[FIRST_IRQ + IRQ_ALARM] = alarm_interrupt;
    vectors[FIRST_IRQ + IRQ_UART] = uart_interrupt;
    SCB_VECTORS = (uintptr_t)vectors;
    TIMER_INTERRUPTS = ALARM;
    NVIC_ENABLE = 1 << IRQ_ALARM | 1 << IRQ_UART;
}

void board_start(void) {
    start_clocks();
    start_watchdog();
    release(BLOCKS_IN_USE);
    uart_start();
    SPI_PRESCALE = SPI_DIVISOR;
    SPI_FORMAT = SPI_MODE_0_BYTES;
    SPI_CONTROL = SPI_ON;
    start_pins();
    start_interrupts();
}

uint32_t board_millis(void) {
    uint32_t high, low;
    do {
        high = TIMER_HIGH;
        low = TIMER_LOW;
    } while (high != TIMER_HIGH);
    return ((uint64_t)high << 32 | low) / 1000;
}

// An interrupt between the test and the wait leaves an event, so the wait cannot miss it.
static void sleep_us(uint32_t microseconds, bool wake_for_bytes) {
    uint32_t start = TIMER_LOW;
    TIMER_ALARM = start + microseconds;
    while ((TIMER_ARMED & ALARM) && !(wake_for_bytes && uart_has_bytes())) {
        __asm volatile("wfe");
    }
    idle_us += TIMER_LOW - start;
}

void board_delay_us(uint32_t microseconds) {
    uint32_t start = TIMER_LOW;
    if (microseconds >= SHORTEST_SLEEP_US) {
        sleep_us(microseconds, false);
    }
    while (TIMER_LOW - start <= microseconds) {
    }
}

void board_idle(uint32_t milliseconds) {
    board_feed_watchdog();
    if (milliseconds) {
        sleep_us(1000 * (milliseconds < LONGEST_IDLE_MS ? milliseconds : LONGEST_IDLE_MS), true);
    }
}

uint32_t board_work_count(void) {
    return (TIMER_LOW - idle_us) * CLOCK_MHZ;
}

// The ring oscillator runs free of the crystal that times these samples, and its jitter adds up.
void board_entropy(uint8_t *data, size_t size) {
    for (size_t i = 0; i < size; i++) {
        uint8_t byte = 0;
        for (int sample = 0; sample < 8 * SAMPLES_PER_RANDOM_BIT; sample++) {
            board_delay_us(1);
            byte ^= (RING_OSCILLATOR_BIT & 1) << sample % 8;
        }
        data[i] = byte;
    }
}

void board_spi(uint8_t *received, size_t received_size, const uint8_t *sent, size_t sent_size) {
    size_t total = sent_size + received_size;
    set_pin(PIN_SELECT, false);
    for (size_t out = 0, in = 0; in < total;) {
        if (out < total && out - in < SPI_FIFO_BYTES) {
            SPI_DATA = out < sent_size ? sent[out] : 0;
            out++;
        }
        if (SPI_STATUS & SPI_HAS_BYTE) {
            uint8_t byte = SPI_DATA;
            if (received && in >= sent_size) {
                received[in - sent_size] = byte;
            }
            in++;
        }
    }
    set_pin(PIN_SELECT, true);
}

void board_sensor_reset(bool held) {
    set_pin(PIN_SENSOR_RESET, !held);
}

void board_touch_output(bool touched) {
    set_pin(PIN_TOUCH, !touched);
}

bool board_wipe_requested(void) {
    board_delay_us(PULL_UP_US);
    for (uint32_t start = board_millis(); !(GPIO_IN & 1 << PIN_WIPE); board_idle(10)) {
        uint8_t stale;
        board_uart_read(&stale, 1); // a waiting byte would prevent sleep
        if (board_millis() - start >= WIPE_HOLD_MS) {
            return true;
        }
    }
    return false;
}

void board_feed_watchdog(void) {
    WATCHDOG_LOAD = BOARD_WATCHDOG_MS * WATCHDOG_COUNTS_PER_MS;
}

void board_reboot(void) {
    uart_drain();
    for (;;) {
        WATCHDOG_CONTROL = TOP_BIT;
    }
}

void board_fault(uint32_t pc) {
    (void)pc;
    board_reboot();
}
