// A firmware image, and the messages that install one. docs/updates.md explains them.
//
// An image is a header, padding up to RID_IMAGE_VECTORS, the code, and the CRC-32 of all that. It
// runs in place, so an update file holds two images back to back, one linked for each slot.
#ifndef IMAGE_H
#define IMAGE_H

#include <stdint.h>

enum {
    RID_IMAGE_MAGIC = 0x46444952, // "RIDF"
    RID_IMAGE_FORMAT = 1,
    RID_IMAGE_VECTORS = 256,
};

// Little-endian. Text is padded with zeros.
typedef struct {
    uint32_t magic;
    uint32_t format;
    uint32_t version; // major << 16 | minor << 8 | patch
    uint32_t size;    // with the header and the CRC
    uint32_t slot;
    char board[24];
    char sensor[24];
} rid_image_header;

typedef struct {
    rid_image_header header;
    uint8_t voucher[32]; // HMAC-SHA256 of the image, under HMAC-SHA256(owner's key, "firmware")
} rid_update_offer;

typedef enum {
    RID_UPDATE_OK = 0,
    RID_UPDATE_MALFORMED = 1,
    RID_UPDATE_WRONG_BOARD = 2,
    RID_UPDATE_WRONG_SENSOR = 3,
    RID_UPDATE_DOWNGRADE = 4,
    RID_UPDATE_OUT_OF_ORDER = 5,
    RID_UPDATE_NOT_VOUCHED = 6,
    RID_UPDATE_FLASH_FAULT = 7,
} rid_update_status;

#endif
