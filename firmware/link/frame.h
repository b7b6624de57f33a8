// Frames: finding them in a stream of bytes, and making them. Both ends of the link use this.
#ifndef FRAME_H
#define FRAME_H

#include <stdbool.h>
#include <stddef.h>

#include "protocol.h"

enum {
    RID_CRC_BYTES = 4,
    RID_PAYLOAD_BYTES = sizeof(rid_envelope) + RID_BODY_BYTES + RID_TAG_BYTES,
};

typedef struct {
    rid_header header;
    _Alignas(4) uint8_t payload[RID_PAYLOAD_BYTES + RID_CRC_BYTES];
} rid_frame;

// Zero `filled` to drop half a frame.
typedef struct {
    rid_frame frame;
    size_t filled;
} rid_parser;

typedef enum {
    RID_PARSE_MORE,
    RID_PARSE_FRAME,   // `frame` is whole, until the next call
    RID_PARSE_DAMAGED, // a true header, but then too long a payload or the wrong CRC
} rid_parse;

// Takes bytes up to the end of the next frame, and says how many it took.
rid_parse rid_parser_feed(rid_parser *parser, size_t *taken, const uint8_t *data, size_t size);

// Has it seen no more than might be chance? Then the next byte may belong to another protocol.
bool rid_parser_idle(const rid_parser *parser);

// Writes a header for a payload of this size.
void rid_header_make(rid_header *header, rid_kind kind, size_t size);

// Appends the CRC to a header and its payload, which lie together. Gives the size of it all.
size_t rid_frame_close(void *frame);

#endif
