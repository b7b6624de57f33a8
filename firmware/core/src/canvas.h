// A mosaic while it grows: the running mean of the views that were laid on it.
#ifndef RID_CANVAS_H
#define RID_CANVAS_H

#include "align.h"

typedef struct {
    int8_t cos[4], sin[4]; // of each cell's phase: short where the views disagree
    uint8_t doubled;       // twice the normal
    uint8_t wavenumber;    // Q2, above the least
    uint8_t quality;       // Q4
    int8_t shade;          // Q4
    uint8_t weight;        // of all the views so far; 0 where there is none
} rid_patch;

typedef struct {
    rid_patch patches[RID_MAP_SIDE][RID_MAP_SIDE];
} rid_canvas;

// Adds a view, where its alignment puts it.
void rid_canvas_paint(rid_canvas *canvas, const rid_map *view, const rid_alignment *alignment);

// Fills a map of the whole canvas with the blocks of at least this weight, and no points. Gives the
// window that holds them, which is empty if there are none.
rid_window rid_canvas_render(rid_map *map, const rid_canvas *canvas, int32_t least_weight);

#endif
