// The packets of the 0xEF01 protocol. All numbers in them are big-endian.
#ifndef EF01_PACKET_H
#define EF01_PACKET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    EF01_HEADER_BYTES = 9, // start code, address, type and length
    EF01_CHECKSUM_BYTES = 2,
    EF01_PAYLOAD_BYTES = 256, // at most, and at least one
    EF01_PACKET_BYTES = EF01_HEADER_BYTES + EF01_PAYLOAD_BYTES + EF01_CHECKSUM_BYTES,
};

typedef enum {
    EF01_COMMAND = 0x01,
    EF01_DATA = 0x02,
    EF01_ACKNOWLEDGEMENT = 0x07,
    EF01_LAST_DATA = 0x08,
} ef01_type;

// One packet as it is on the wire, or as much of it as has arrived.
typedef struct {
    uint8_t bytes[EF01_PACKET_BYTES];
    uint16_t size;
} ef01_packet;

typedef enum {
    EF01_OUTSIDE, // the byte belongs to no packet
    EF01_PARTIAL,
    EF01_WHOLE,   // `size` is the caller's to clear, for this and the next
    EF01_DAMAGED, // a wrong checksum, or a header with an impossible length
} ef01_progress;

ef01_progress ef01_packet_add(ef01_packet *packet, uint8_t byte);

// Both judge by what has arrived so far.
bool ef01_packet_may_be_for(const ef01_packet *packet, uint32_t address);
bool ef01_packet_is(const ef01_packet *packet, ef01_type type);

// Completes a packet whose payload is already in place.
void ef01_packet_seal(ef01_packet *packet, uint32_t address, ef01_type type, size_t payload_size);

static inline uint32_t ef01_get(const uint8_t *bytes, size_t size) {
    uint32_t value = 0;
    while (size--) {
        value = value << 8 | *bytes++;
    }
    return value;
}

static inline void ef01_put(uint8_t *bytes, size_t size, uint32_t value) {
    for (; size--; value >>= 8) {
        bytes[size] = (uint8_t)value;
    }
}

static inline uint8_t *ef01_packet_payload(ef01_packet *packet) {
    return packet->bytes + EF01_HEADER_BYTES;
}

static inline size_t ef01_packet_payload_size(const ef01_packet *packet) {
    return (size_t)packet->size - EF01_HEADER_BYTES - EF01_CHECKSUM_BYTES;
}

#endif
