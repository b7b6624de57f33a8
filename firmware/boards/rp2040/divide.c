// Division by the RP2040's divider, in place of the compiler's loops. No interrupt handler divides,
// so its state needs no saving.
#include "rp2040.h"

// The quotient is the low word and the remainder the high one, as the Arm run-time ABI returns
// them.
static inline uint64_t result(void) {
    while (!(DIVIDER_READY & 1)) {
    }
    uint64_t remainder = DIVIDER_REMAINDER;
    return remainder << 32 | DIVIDER_QUOTIENT;
}

uint64_t __aeabi_uidivmod(uint32_t dividend, uint32_t divisor) {
    DIVIDER_DIVIDEND = dividend;
    DIVIDER_DIVISOR = divisor;
    return result();
}

uint64_t __aeabi_idivmod(uint32_t dividend, uint32_t divisor) {
    DIVIDER_SIGNED_DIVIDEND = dividend;
    DIVIDER_SIGNED_DIVISOR = divisor;
    return result();
}

uint64_t __aeabi_uidiv(uint32_t, uint32_t) __attribute__((alias("__aeabi_uidivmod")));
uint64_t __aeabi_idiv(uint32_t, uint32_t) __attribute__((alias("__aeabi_idivmod")));
