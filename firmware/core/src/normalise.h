// From a frame to an image of even contrast, and where the finger touches it.
#ifndef RID_NORMALISE_H
#define RID_NORMALISE_H

#include "ridgeid.h"

enum {
    RID_DPI = 363,  // of every image and map; the ridge period is about 6.8 pixels
    RID_CELL = 4,   // pixels
    RID_MARGIN = 4, // pixels of zero round an image
    RID_IMAGE_RMS = 40,
};

typedef struct {
    int width, height; // multiples of 8
    int stride;
    int8_t *pixels;   // the first inside the margin; ridges are negative
    uint8_t *contact; // for each cell, 1 or 0
    // For each block, how much lighter it is than those round it: thin ridges, pores and creases
    // stay where they are from touch to touch. About 55 is a standard deviation.
    int8_t *shades;
    int32_t contrast; // Q4 grey levels: the RMS that a tenth of the cells exceed
    int32_t level;    // the mean grey of the cells in contact, as if ridges were dark
} rid_image;

// The image's width or height for this many pixels of a sensor.
int rid_image_side(int pixels, int dpi);

// Resamples a frame of any size to RID_DPI, about its centre, and evens out its brightness and
// contrast. The image stays in `work`. RID_OK, RID_BAD_SENSOR or RID_NO_MEMORY.
rid_status rid_normalise(rid_image *image, const uint8_t *frame, const rid_sensor *sensor,
                         rid_work *work);

#endif
