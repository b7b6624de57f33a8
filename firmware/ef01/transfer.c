// Templates and images, to and from the client, in data packets.
#include <string.h>

#include "buffers.h"
#include "instructions.h"
#include "sensor.h"
#include "settings.h"
#include "transfer.h"

enum {
    // The only size that every client takes. The frame lies in the middle, on white.
    CANVAS_WIDTH = 256,
    CANVAS_HEIGHT = 288,
    IMAGE_BYTES = CANVAS_WIDTH * CANVAS_HEIGHT / 2, // the left pixel is in the high half of a byte
    WHITE = 15,
    SIZE_AT = 4,
    CRC_AT = 8,
};

static const uint8_t signature[SIZE_AT] = {'R', 'I', 'D', 1}; // ends with the format's version

static struct {
    bool open, spoilt;   // of a transfer from the client
    ef01_buffer *buffer; // NULL for the image
    uint32_t offset;
    uint8_t header[EF01_EXPORT_HEADER_BYTES];
} transfer;

static uint32_t transfer_size(void) {
    return transfer.buffer ? EF01_EXPORT_BYTES : IMAGE_BYTES;
}

// The frame's pixel at this place of the canvas, or NULL in the margin.
static uint8_t *pixel_at(uint32_t place) {
    int x = (int)(place % CANVAS_WIDTH) - (CANVAS_WIDTH - sensor_profile.width) / 2;
    int y = (int)(place / CANVAS_WIDTH) - (CANVAS_HEIGHT - sensor_profile.height) / 2;
    bool inside = x >= 0 && x < sensor_profile.width && y >= 0 && y < sensor_profile.height;
    return inside ? &sensor_frame[y * sensor_profile.width + x] : NULL;
}

// Ridges are dark on the wire.
static uint8_t polarised(int grey) {
    return (uint8_t)(sensor_profile.bright_ridges ? 255 - grey : grey);
}

static uint8_t read_pixel(uint32_t place) {
    const uint8_t *pixel = pixel_at(place);
    return pixel ? polarised(*pixel) >> 4 : WHITE;
}

static void write_pixel(uint32_t place, int level) {
    uint8_t *pixel = pixel_at(place);
    if (pixel) {
        *pixel = polarised(level * 17);
    }
}

static uint8_t read_byte(uint32_t offset) {
    if (!transfer.buffer) {
        return (uint8_t)(read_pixel(2 * offset) << 4 | read_pixel(2 * offset + 1));
    }
    if (offset < sizeof transfer.header) {
        return transfer.header[offset];
    }
    offset -= sizeof transfer.header;
    return offset < transfer.buffer->size ? transfer.buffer->data[offset] : 0;
}

static uint32_t declared_size(void) {
    return ef01_get(transfer.header + SIZE_AT, 4);
}

static bool write_byte(uint32_t offset, uint8_t byte) {
    if (!transfer.buffer) {
        write_pixel(2 * offset, byte >> 4);
        write_pixel(2 * offset + 1, byte & 15);
        return true;
    }
    if (offset < sizeof transfer.header) {
        transfer.header[offset] = byte;
        return true;
    }
    offset -= sizeof transfer.header;
    if (offset < declared_size() && offset < RID_TEMPLATE_BYTES) {
        transfer.buffer->data[offset] = byte;
        return true;
    }
    return byte == 0;
}

static void send_all(void) {
    uint32_t packet_bytes = ef01_packet_bytes(ef01_settings_now());
    for (uint32_t offset = 0; offset < transfer_size();) {
        ef01_packet packet = {0};
        for (uint32_t i = 0; i < packet_bytes; i++) {
            ef01_packet_payload(&packet)[i] = read_byte(offset++);
        }
        ef01_send(&packet, offset < transfer_size() ? EF01_DATA : EF01_LAST_DATA, packet_bytes);
    }
}

ef01_code ef01_send_template(ef01_call *call) {
    ef01_buffer *buffer = ef01_buffer_to_read(call->parameters[0]);
    if (!buffer) {
        return EF01_CANNOT_SEND_TEMPLATE;
    }
    transfer.buffer = buffer;
    memcpy(transfer.header, signature, sizeof signature);
    ef01_put(transfer.header + SIZE_AT, 4, (uint32_t)buffer->size);
    ef01_put(transfer.header + CRC_AT, 4, rid_crc32(0, buffer->data, buffer->size));
    call->then = send_all;
    return EF01_OK;
}

ef01_code ef01_send_image(ef01_call *call) {
    if (ef01_image == EF01_EMPTY) {
        return EF01_CANNOT_SEND_IMAGE;
    }
    transfer.buffer = NULL;
    call->then = send_all;
    return EF01_OK;
}

static void open_transfer(void) {
    transfer.open = true;
    transfer.spoilt = false;
    transfer.offset = 0;
}

ef01_code ef01_receive_template(ef01_call *call) {
    transfer.buffer = ef01_buffer_to_write(call->parameters[0]);
    if (!transfer.buffer) {
        return EF01_CANNOT_RECEIVE;
    }
    call->then = open_transfer;
    return EF01_OK;
}

ef01_code ef01_receive_image(ef01_call *call) {
    ef01_image = EF01_EMPTY;
    transfer.buffer = NULL;
    call->then = open_transfer;
    return EF01_OK;
}

static void finish(void) {
    if (!transfer.buffer) {
        ef01_image = EF01_KNOWN;
        return;
    }
    rid_template sent = {transfer.buffer->data, declared_size()};
    if (memcmp(transfer.header, signature, sizeof signature) == 0 &&
        sent.size <= RID_TEMPLATE_BYTES &&
        ef01_get(transfer.header + CRC_AT, 4) == rid_crc32(0, sent.data, sent.size) &&
        rid_template_check(sent) == RID_OK) {
        ef01_buffer_filled(transfer.buffer, sent.size, EF01_KNOWN);
    }
}

void ef01_transfer_take(const uint8_t *data, size_t size, bool last) {
    for (size_t i = 0; i < size && !transfer.spoilt; i++) {
        transfer.spoilt =
            transfer.offset == transfer_size() || !write_byte(transfer.offset++, data[i]);
    }
    if (last && !transfer.spoilt && transfer.offset == transfer_size()) {
        finish();
    }
    transfer.open = !last;
}

bool ef01_transfer_open(void) {
    return transfer.open;
}

void ef01_transfer_spoil(void) {
    transfer.spoilt = true;
}

void ef01_transfer_close(void) {
    transfer.open = false;
}
