// The smooth stretch of the skin: a cubic in each axis, fitted to shifts measured at blocks.
#ifndef RID_STRETCH_H
#define RID_STRETCH_H

#include "align.h"

// At one block, the shift's product with (x, y) is `product`. The longer the vector, the surer the
// clue: at a length of 1 it is good to a pixel. A clue of no length says nothing.
typedef struct {
    uint8_t column, row;
    int8_t x, y;     // Q7
    int16_t product; // Q4 pixels
} rid_clue;

// Sets every shift of the alignment, by least squares that are damped towards no shift. `degree` is
// 2 or 3. The sums fit 32 bits for a probe's blocks and pairs, with vectors no longer than 0.7.
// There is a clue for each block, in order, and any others follow. RID_OK or RID_NO_MEMORY.
rid_status rid_fit_stretch(rid_alignment *alignment, const rid_clue *clues, int count, int degree,
                           rid_work work);

#endif
