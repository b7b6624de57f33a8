// The first 256 bytes of the flash. The ROM copies them to RAM, checks the CRC that the build puts
// in the last four, and runs them.
#include "image.h"
#include "rp2040.h"

__attribute__((used, section(".header"))) static void stage2(void) {
    // A direct call would be relative to an address that this code does not run at.
    void (*volatile jump)(const void *) = cortex_m_jump;
    map_flash();
    jump(link_flash + RID_IMAGE_VECTORS);
}
