#include "ridgeid.h"
#include "tables.h"

uint32_t rid_crc32(uint32_t crc, const uint8_t *data, size_t size) {
    crc = ~crc;
    for (size_t i = 0; i < size; i++) {
        crc = rid_crc_remainders[(crc ^ data[i]) & 255] ^ (crc >> 8);
    }
    return ~crc;
}
