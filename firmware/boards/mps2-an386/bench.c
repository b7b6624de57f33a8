#include "bench.h"

enum {
    SYS_OPEN = 0x01,
    SYS_WRITE = 0x05,
    SYS_READ = 0x06,
    SYS_EXIT = 0x18,
    SYS_ELAPSED = 0x30,

    OPEN_STANDARD_INPUT = 0,
    APPLICATION_EXIT = 0x20026,
};

static uintptr_t wire; // QEMU's standard input, which is a socket
static uint64_t asked_at, waited;

static uintptr_t semihost(uint32_t operation, uintptr_t argument) {
    register uintptr_t r0 __asm("r0") = operation;
    register uintptr_t r1 __asm("r1") = argument;
    __asm volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

// The wire also breaks when the command is killed, and QEMU must not outlive it.
static void transfer(uint32_t operation, const void *data, size_t size) {
    for (size_t left = size; left;) {
        uintptr_t arguments[] = {wire, (uintptr_t)data + size - left, left};
        size_t still_left = semihost(operation, (uintptr_t)arguments);
        if (still_left >= left) {
            bench_power_off();
        }
        left = still_left;
    }
}

uint64_t bench_nanoseconds(void) {
    uint64_t elapsed = 0;
    semihost(SYS_ELAPSED, (uintptr_t)&elapsed);
    return elapsed;
}

void bench_open(void) {
    static const char console[] = ":tt";
    uintptr_t arguments[] = {(uintptr_t)console, OPEN_STANDARD_INPUT, sizeof console - 1};
    wire = semihost(SYS_OPEN, (uintptr_t)arguments);
}

void bench_tell(bench_message message, uint32_t number, const uint8_t *data, size_t size) {
    uint32_t header[] = {message, number, size};
    asked_at = bench_nanoseconds();
    transfer(SYS_WRITE, header, sizeof header);
    transfer(SYS_WRITE, data, size);
}

size_t bench_answer(void *answer) {
    uint32_t size = 0;
    transfer(SYS_READ, &size, sizeof size);
    transfer(SYS_READ, answer, size);
    waited += bench_nanoseconds() - asked_at;
    return size;
}

uint64_t bench_waited_nanoseconds(void) {
    return waited;
}

void bench_power_off(void) {
    for (;;) {
        semihost(SYS_EXIT, APPLICATION_EXIT);
    }
}
