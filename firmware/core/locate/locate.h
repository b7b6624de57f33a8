// What the files of the circular sampling method share.
#ifndef LOCATE_H
#define LOCATE_H

#include "fixed.h"
#include "ridgeid_locate.h"
#include "work.h"

// Flags of the map that rid_locate_places builds. Its low bits hold each pixel's orientation bin.
enum {
    PLACE_BIN = 0x1F,
    PLACE_CHOSEN = 0x20,
    PLACE_VALLEY = 0x40,
    PLACE_ERODED = 0x80,
};

// Interpolation and the DFT are both linear, so together they are one weighted sum over the pixels
// near the circle. Each tap stands for the two pixels at plus and minus its offset.
typedef struct {
    int32_t offset;
    int16_t weights[2 * RID_LOCATE_HARMONICS]; // real and imaginary in turn, Q15
} rid_circle_tap;

typedef struct {
    rid_circle_tap *taps;
    int count;
    int reach; // no tap is further from the centre, in x or in y
} rid_circle;

// The circle of a radius, in the work memory. RID_OK or RID_NO_MEMORY.
rid_status rid_circle_build(rid_circle *circle, int radius, int stride,
                            const rid_locate_options *options, rid_work work);

// Does a circle round this pixel stay inside the image, and on the finger?
bool rid_circle_fits(const rid_circle *circle, const rid_locate_image *image, int x, int y);

// The squared amplitude of one harmonic, 2 to 8, in Q14 grey levels squared.
uint32_t rid_circle_power(const rid_circle *circle, const int8_t *centre, int harmonic);

void rid_circle_signature(uint16_t signature[RID_LOCATE_HARMONICS], const rid_circle *circle,
                          const int8_t *centre);

// Is this vector in the class, once scaled to sum to RID_LOCATE_ONE? A vector of zeros is in none.
bool rid_subspace_holds(const rid_subspace *subspace, const uint16_t *vector, int length);

// Sets PLACE_CHOSEN in a map of zeros, and overwrites PLACE_BIN.
void rid_choose_blocks(uint8_t *map, const rid_locate_image *image,
                       const rid_locate_options *options, const rid_locate_basis *basis);

// Sets PLACE_VALLEY along the valleys' skeleton.
void rid_mark_skeleton(uint8_t *map, const rid_locate_image *image);

static inline int rid_period_at(const rid_locate_image *image, int x, int y) {
    unsigned columns = image->width / RID_LOCATE_CELL;
    return image->periods[(unsigned)y / RID_LOCATE_CELL * columns + (unsigned)x / RID_LOCATE_CELL];
}

#endif
