// Distinct features by circular sampling: a circle round a ridge ending or a fork crosses three
// ridges, and one on plain ridges crosses two.
//
// The rules of ridgeid.h hold. Lengths are pixels at 363 dpi. docs/locate.md explains the options.
#ifndef RIDGEID_LOCATE_H
#define RIDGEID_LOCATE_H

#include "ridgeid.h"

enum {
    RID_LOCATE_CELL = 4,        // the side of a cell
    RID_LOCATE_BLOCK = 12,      // the side of a block
    RID_LOCATE_BINS = 16,       // of a block's orientation histogram
    RID_LOCATE_HARMONICS = 7,   // of a signature: C2 to C8
    RID_LOCATE_SAMPLES = 128,   // on a circle
    RID_LOCATE_LEVEL = 128,     // one grey level in a signature
    RID_LOCATE_PIXEL = 16,      // radii and periods are in sixteenths of a pixel
    RID_LOCATE_MAX_RADIUS = 64, // pixels
    RID_LOCATE_MAX_RADII = 7,
    RID_LOCATE_CLUSTER = 6,     // located pixels this close belong to one cluster
    RID_LOCATE_AXES = 4,        // the most basis functions of a subspace
    RID_LOCATE_ONE = 1024,      // what a subspace's vectors are scaled to sum to
    RID_LOCATE_AXIS_ONE = 4096, // the length of an axis
};

// A vector belongs to a class if the class's mean and axes rebuild it closely enough.
typedef struct {
    int16_t mean[RID_LOCATE_BINS];
    int16_t axes[RID_LOCATE_AXES][RID_LOCATE_BINS]; // orthonormal, or zero if unused
    uint32_t limit;                                 // of the summed squared error
} rid_subspace;

// What `ridgeid train` learns. It is a field of the model.
typedef struct {
    rid_subspace blocks, endings, forks; // orientation histograms of distinct regions
    rid_subspace signatures;             // C2 to C8 of distinct points, then zeros
} rid_locate_basis;

// A normalised image.
typedef struct {
    const int8_t *pixels;   // row by row; valleys are positive
    const uint8_t *periods; // of the ridges in each cell, row by row; 0 without contact
    uint16_t width, height; // multiples of RID_LOCATE_CELL
} rid_locate_image;

typedef enum {
    RID_PLACES_EVERYWHERE,
    RID_PLACES_SKELETON,  // of the valleys
    RID_PLACES_BLOCKS,    // that the basis chooses
    RID_PLACES_BOTH,      // the skeleton inside those blocks
    RID_PLACES_BRIGHTEST, // a few pixels of each of those blocks
    RID_PLACES_CURVED,
} rid_places;

typedef enum {
    RID_BLOCKS_GRID,
    RID_BLOCKS_SHIFTED, // also a second grid, half a block down and right
    RID_BLOCKS_SLIDING, // a block round every pixel
} rid_blocks;

// Also the form in which options travel to a device, so every flag is a byte: 0 or not.
typedef struct {
    uint16_t left, top, right, bottom; // the area to report on; right and bottom lie outside it
    uint16_t threshold;                // to start from, if the image is part of a larger one
    uint16_t radius;                   // 0 to follow the period
    uint8_t radii;           // circles to average, a pixel apart and centred on the radius
    uint8_t bicubic;         // else bilinear
    uint8_t places;          // rid_places
    uint8_t blocks;          // rid_blocks
    uint8_t by_kind;         // choose blocks by the bases of endings and forks
    uint8_t by_signature;    // classify C2 to C8 by their basis, instead of C3 > C2
    uint8_t percent;         // of the largest C3, which a point must exceed
    uint8_t logarithmic;     // take that percentage of logarithms
    uint8_t cluster;         // the least weight of a cluster, or 0 to keep every pixel
    uint8_t autocorrelation; // drop points whose surroundings repeat
} rid_locate_options;

typedef struct {
    uint16_t x, y;
    uint16_t radius;
    uint16_t signature[RID_LOCATE_HARMONICS]; // amplitudes
} rid_locate_point;

typedef struct {
    uint32_t sampled;   // places in the area
    uint32_t located;   // points in the area
    uint32_t threshold; // that their C3 exceeds, in halves of a grey level
} rid_locate_summary;

// The body of RID_COMMAND_LOCATE_RUN, and its reply.
typedef struct {
    rid_locate_basis basis;
    rid_locate_options options;
    uint16_t width, height; // of the normalised image that was written, or 0 for the sensor's frame
    uint16_t unused;
} rid_locate_request;

typedef struct {
    rid_locate_summary summary;
    uint32_t work; // instructions or cycles, from the image in memory to the map of points
} rid_locate_reply;

// Normalises a frame of any size, and finds its ridge periods. The image takes the front of the
// work memory, which shrinks by that much. RID_OK, RID_BAD_SENSOR or RID_NO_MEMORY.
rid_status rid_locate_prepare(rid_locate_image *image, const uint8_t *frame,
                              const rid_sensor *sensor, rid_work *work);

// The functions below need options for which this is true.
bool rid_locate_options_valid(const rid_locate_options *options);

// Sets a byte for each pixel: 1 where the options say to sample, else 0.
void rid_locate_places(uint8_t *places, const rid_locate_image *image,
                       const rid_locate_options *options, const rid_locate_basis *basis);

// Gives a map with a byte for each pixel: 1 at a located point, else 0. Like the image,
// it is taken from the work memory. `heartbeat` is called often, unless NULL. RID_OK or
// RID_NO_MEMORY.
rid_status rid_locate(uint8_t **map, rid_locate_summary *summary, const rid_locate_image *image,
                      const rid_locate_options *options, const rid_locate_basis *basis,
                      rid_work *work, void (*heartbeat)(void));

// Lists the pixels of a map that are not 0, from pixel number `*cursor`, which moves past them.
// Sets x and y, and returns how many points it has listed.
size_t rid_locate_list(rid_locate_point *points, size_t capacity, uint32_t *cursor,
                       const uint8_t *map, const rid_locate_image *image);

// Completes points whose x and y are set. One whose circles leave the contact gets zeros.
// RID_OK or RID_NO_MEMORY.
rid_status rid_locate_measure(rid_locate_point *points, size_t count, const rid_locate_image *image,
                              const rid_locate_options *options, rid_work work);

// The orientation histogram of the block round a pixel, fullest bin first.
void rid_locate_histogram(uint16_t histogram[RID_LOCATE_BINS], const rid_locate_image *image, int x,
                          int y);

// Of the pixels of a map that are not 0, keeps the most crowded within RID_LOCATE_CLUSTER, if the
// pixels round it weigh at least `least`. Each weighs 1 at the centre and 0 at the rim.
void rid_locate_cluster(uint8_t *map, int width, int height, int least);

// How many separate segments the thresholded autocorrelation has round a pixel.
int rid_locate_segments(const rid_locate_image *image, int x, int y);

#endif
