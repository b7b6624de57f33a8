#include "packet.h"

#include <string.h>

enum { START_HIGH = 0xEF, START_LOW = 0x01, ADDRESS_AT = 2, TYPE_AT = 6, LENGTH_AT = 7 };

// Covers the type, the length and the payload.
static uint16_t checksum(const ef01_packet *packet) {
    uint32_t sum = 0;
    for (int i = TYPE_AT; i < packet->size - EF01_CHECKSUM_BYTES; i++) {
        sum += packet->bytes[i];
    }
    return (uint16_t)sum;
}

ef01_progress ef01_packet_add(ef01_packet *packet, uint8_t byte) {
    if (packet->size == 1 && byte != START_LOW) {
        packet->size = 0;
    }
    if (packet->size == 0 && byte != START_HIGH) {
        return EF01_OUTSIDE;
    }
    packet->bytes[packet->size++] = byte;
    if (packet->size < EF01_HEADER_BYTES) {
        return EF01_PARTIAL;
    }
    uint32_t length = ef01_get(packet->bytes + LENGTH_AT, 2);
    if (length <= EF01_CHECKSUM_BYTES || length > EF01_PAYLOAD_BYTES + EF01_CHECKSUM_BYTES) {
        return EF01_DAMAGED;
    }
    if (packet->size < EF01_HEADER_BYTES + length) {
        return EF01_PARTIAL;
    }
    const uint8_t *sent = packet->bytes + packet->size - EF01_CHECKSUM_BYTES;
    return ef01_get(sent, EF01_CHECKSUM_BYTES) == checksum(packet) ? EF01_WHOLE : EF01_DAMAGED;
}

bool ef01_packet_may_be_for(const ef01_packet *packet, uint32_t address) {
    if (packet->size < ADDRESS_AT) {
        return false;
    }
    uint8_t wanted[TYPE_AT - ADDRESS_AT];
    ef01_put(wanted, sizeof wanted, address);
    size_t arrived = packet->size < TYPE_AT ? (size_t)packet->size - ADDRESS_AT : sizeof wanted;
    return memcmp(packet->bytes + ADDRESS_AT, wanted, arrived) == 0;
}

bool ef01_packet_is(const ef01_packet *packet, ef01_type type) {
    return packet->size > TYPE_AT && packet->bytes[TYPE_AT] == type;
}

void ef01_packet_seal(ef01_packet *packet, uint32_t address, ef01_type type, size_t payload_size) {
    packet->size = (uint16_t)(EF01_HEADER_BYTES + payload_size + EF01_CHECKSUM_BYTES);
    packet->bytes[0] = START_HIGH;
    packet->bytes[1] = START_LOW;
    ef01_put(packet->bytes + ADDRESS_AT, 4, address);
    packet->bytes[TYPE_AT] = (uint8_t)type;
    ef01_put(packet->bytes + LENGTH_AT, 2, (uint32_t)payload_size + EF01_CHECKSUM_BYTES);
    ef01_put(ef01_packet_payload(packet) + payload_size, EF01_CHECKSUM_BYTES, checksum(packet));
}
