// The core's first stages, with their result in the compact form that sampling reads.
#include <string.h>

#include "locate.h"
#include "model.h"
#include "ridges.h"

_Static_assert(sizeof(rid_locate_basis) == RID_BASIS_BYTES, "the basis fills its field of a model");

// Turns each cell's contact into its period.
static rid_status find_periods(const rid_image *image, rid_work work) {
    int columns = image->width / RID_CELL, rows = image->height / RID_CELL;
    rid_map map = {.blocks = RID_TAKE(&work, rid_block, columns * rows / 4)};
    if (!map.blocks || rid_find_ridges(&map, image, work) != RID_OK) {
        return RID_NO_MEMORY;
    }
    uint8_t *cell = image->contact;
    for (int y = 0; y < rows; y++) {
        for (int x = 0; x < columns; x++, cell++) {
            rid_wave wave = rid_block_wave(map.blocks[y / 2 * map.columns + x / 2]);
            int period = (RID_TURN * RID_LOCATE_PIXEL + wave.wavenumber / 2) / wave.wavenumber;
            *cell = *cell && wave.quality ? (uint8_t)period : 0;
        }
    }
    return RID_OK;
}

rid_status rid_locate_prepare(rid_locate_image *image, const uint8_t *frame,
                              const rid_sensor *sensor, rid_work *work) {
    _Static_assert((int)RID_LOCATE_CELL == (int)RID_CELL, "the cells are the core's");
    rid_image padded;
    rid_status status = rid_normalise(&padded, frame, sensor, work);
    if (status == RID_OK) {
        status = find_periods(&padded, *work);
    }
    if (status != RID_OK) {
        return status;
    }
    for (int y = 1; y < padded.height; y++) {
        memmove(padded.pixels + y * padded.width, padded.pixels + y * padded.stride, padded.width);
    }
    *image = (rid_locate_image){padded.pixels, padded.contact, (uint16_t)padded.width,
                                (uint16_t)padded.height};
    return RID_OK;
}
