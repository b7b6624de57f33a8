#include "frame.h"

#include <string.h>

#include "ridgeid.h"

_Static_assert(offsetof(rid_frame, payload) == sizeof(rid_header), "a frame is contiguous");

static uint16_t check_of(const rid_header *header) {
    return (uint16_t)rid_crc32(0, (const uint8_t *)header, offsetof(rid_header, check));
}

static bool could_be_header(const rid_header *header, size_t filled) {
    return (filled < 1 || header->magic[0] == RID_MAGIC_0) &&
           (filled < 2 || header->magic[1] == RID_MAGIC_1) &&
           (filled < sizeof *header || header->check == check_of(header));
}

rid_parse rid_parser_feed(rid_parser *parser, size_t *taken, const uint8_t *data, size_t size) {
    const rid_header *header = &parser->frame.header;
    uint8_t *bytes = (uint8_t *)&parser->frame;
    *taken = 0;
    while (parser->filled < sizeof *header) {
        if (*taken == size) {
            return RID_PARSE_MORE;
        }
        bytes[parser->filled++] = data[(*taken)++];
        // A true header may begin inside a false one.
        while (!could_be_header(header, parser->filled)) {
            memmove(bytes, bytes + 1, --parser->filled);
        }
    }
    if (header->size > RID_PAYLOAD_BYTES) {
        parser->filled = 0;
        return RID_PARSE_DAMAGED;
    }

    size_t checked = sizeof *header + header->size;
    size_t missing = checked + RID_CRC_BYTES - parser->filled;
    size_t count = missing < size - *taken ? missing : size - *taken;
    memcpy(bytes + parser->filled, data + *taken, count);
    parser->filled += count;
    *taken += count;
    if (count < missing) {
        return RID_PARSE_MORE;
    }
    parser->filled = 0;
    uint32_t crc = rid_crc32(0, bytes, checked);
    return memcmp(&crc, bytes + checked, sizeof crc) == 0 ? RID_PARSE_FRAME : RID_PARSE_DAMAGED;
}

bool rid_parser_idle(const rid_parser *parser) {
    return parser->filled < sizeof parser->frame.header.magic;
}

void rid_header_make(rid_header *header, rid_kind kind, size_t size) {
    *header = (rid_header){
        .magic = {RID_MAGIC_0, RID_MAGIC_1},
        .version = RID_PROTOCOL_VERSION,
        .kind = (uint8_t)kind,
        .size = (uint16_t)size,
    };
    header->check = check_of(header);
}

size_t rid_frame_close(void *frame) {
    size_t checked = sizeof(rid_header) + ((const rid_header *)frame)->size;
    uint32_t crc = rid_crc32(0, frame, checked);
    memcpy((uint8_t *)frame + checked, &crc, sizeof crc);
    return checked + sizeof crc;
}
