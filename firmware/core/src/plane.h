// A plane holds one number for each cell or block of a frame, row by row.
#ifndef RID_PLANE_H
#define RID_PLANE_H

#include <stdint.h>

// Applies [1 2 1] / 4 both ways, in place, repeating the edges. Values stay under 2^28.
void rid_smooth(int32_t *plane, int columns, int rows, int passes);

// The mean of each 2x2 values. `columns` and `rows` are those of `plane`, and even.
void rid_halve(int32_t *half, const int32_t *plane, int columns, int rows);

#endif
