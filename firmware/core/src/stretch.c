#include "stretch.h"

#include <string.h>

#include "work.h"

enum {
    DEGREE = 3,
    TERMS = 10,
    UNKNOWNS = 2 * TERMS, // a term's x and y lie side by side
    POWERS = 2 * DEGREE + 1,
    LARGEST_TERM = 64 * 256, // Q8 pixels
};

// Each term's powers of the column and the row, by rising degree.
static const uint8_t across[TERMS] = {0, 1, 0, 2, 1, 0, 3, 2, 1, 0};
static const uint8_t down[TERMS] = {0, 0, 1, 0, 1, 2, 0, 1, 2, 3};

// Q16, by degree. At 64 pixels from the centre, a term is expected to give 4, 5, 3.5 and 2 pixels.
static const int32_t dampings[DEGREE + 1] = {4096, 2621, 5350, 16384};

// Sums over the clues, of xx, xy and yy (Q14) and of x and y times the product (Q11), each times
// the powers of the column. They are exact, so the equations are never indefinite.
typedef struct {
    int64_t tensor[3][POWERS], pull[2][DEGREE + 1];
} row_sums;

typedef struct {
    int degree, terms;
    int unit;                               // log2 of the blocks that count as 1 in a term
    row_sums moments[POWERS];               // by the power of the row
    int32_t matrix[UNKNOWNS][UNKNOWNS + 1]; // the upper triangle (Q16), and the right side (Q11)
    int32_t solution[UNKNOWNS];             // Q8 pixels
} equations;

static void add_clue(row_sums *sums, rid_clue clue, int32_t column) {
    int32_t power = 1;
#pragma GCC unroll 7
    for (int i = 0; i < POWERS; i++) {
        power *= i > 0 ? column : 1;
        sums->tensor[0][i] += (int64_t)(clue.x * clue.x) * power;
        sums->tensor[1][i] += (int64_t)(clue.x * clue.y) * power;
        sums->tensor[2][i] += (int64_t)(clue.y * clue.y) * power;
        if (i <= DEGREE) {
            sums->pull[0][i] += (int64_t)(clue.x * clue.product) * power;
            sums->pull[1][i] += (int64_t)(clue.y * clue.product) * power;
        }
    }
}

static void add_row(equations *e, const row_sums *sums, int32_t row) {
    int32_t power = 1;
    for (int j = 0; j <= 2 * e->degree; j++) {
        power *= j > 0 ? row : 1;
        row_sums *moments = &e->moments[j];
        for (int i = 0; i + j <= 2 * e->degree; i++) {
            moments->tensor[0][i] += sums->tensor[0][i] * power;
            moments->tensor[1][i] += sums->tensor[1][i] * power;
            moments->tensor[2][i] += sums->tensor[2][i] * power;
            if (i + j <= e->degree) {
                moments->pull[0][i] += sums->pull[0][i] * power;
                moments->pull[1][i] += sums->pull[1][i] * power;
            }
        }
    }
}

static void add_clues(equations *e, const rid_alignment *alignment, const rid_clue *clues,
                      int count) {
    int columns = alignment->columns, blocks = columns * alignment->rows;
    for (int row = 0; row < alignment->rows; row++) {
        row_sums sums = {0};
        int added = 0;
        for (int i = row * columns; i < count; i = i + 1 == (row + 1) * columns ? blocks : i + 1) {
            if ((clues[i].x | clues[i].y) != 0 && clues[i].row == row) {
                add_clue(&sums, clues[i], clues[i].column - columns / 2);
                added++;
            }
        }
        if (added > 0) {
            add_row(e, &sums, row - alignment->rows / 2);
        }
    }
}

static int32_t damping_of(int unknown) {
    return dampings[across[unknown / 2] + down[unknown / 2]];
}

static void set_up(equations *e) {
    for (int a = 0; a < 2 * e->terms; a++) {
        int i = across[a / 2], j = down[a / 2];
        for (int b = a; b < 2 * e->terms; b++) {
            int k = i + across[b / 2], l = j + down[b / 2];
            e->matrix[a][b] =
                (int32_t)(e->moments[l].tensor[a % 2 + b % 2][k] * 4 >> e->unit * (k + l));
        }
        e->matrix[a][a] += damping_of(a);
        e->matrix[a][2 * e->terms] = (int32_t)(e->moments[j].pull[a % 2][i] >> e->unit * (i + j));
    }
}

// Gaussian elimination. Only rounding can take a pivot below its damping.
static void solve(equations *e) {
    int count = 2 * e->terms;
    for (int k = 0; k < count; k++) {
        int32_t *pivots = e->matrix[k];
        pivots[k] = rid_max(pivots[k], damping_of(k));
        for (int a = k + 1; a < count; a++) {
            int32_t share = (int32_t)((int64_t)pivots[a] * 65536 / pivots[k]);
            for (int b = a; b <= count; b++) {
                e->matrix[a][b] = (int32_t)(e->matrix[a][b] - ((int64_t)share * pivots[b] >> 16));
            }
        }
    }
    for (int a = count - 1; a >= 0; a--) {
        int64_t rest = (int64_t)e->matrix[a][count] * 8192;
        for (int b = a + 1; b < count; b++) {
            rest -= (int64_t)e->matrix[a][b] * e->solution[b];
        }
        e->solution[a] = rid_clamp((int32_t)(rest / e->matrix[a][a]), -LARGEST_TERM, LARGEST_TERM);
    }
}

static int16_t cubic(const int32_t *factors, int32_t place, int unit) {
    int32_t value = factors[DEGREE];
    for (int i = DEGREE - 1; i >= 0; i--) {
        value = factors[i] + (value * place >> unit);
    }
    return (int16_t)rid_clamp(value, -RID_LARGEST_SHIFT, RID_LARGEST_SHIFT - 1);
}

static void set_shifts(rid_alignment *alignment, const equations *e) {
    rid_shift *shift = alignment->shifts;
    for (int row = 0; row < alignment->rows; row++) {
        int32_t v = row - alignment->rows / 2, powers[DEGREE + 1] = {1, v, v * v, v * v * v};
        int32_t factors[2][DEGREE + 1] = {{0}};
        for (int a = 0; a < 2 * e->terms; a++) {
            int j = down[a / 2];
            factors[a % 2][across[a / 2]] += e->solution[a] * powers[j] >> e->unit * j;
        }
        for (int column = 0; column < alignment->columns; column++) {
            int32_t u = column - alignment->columns / 2;
            *shift++ = (rid_shift){cubic(factors[0], u, e->unit), cubic(factors[1], u, e->unit)};
        }
    }
}

rid_status rid_fit_stretch(rid_alignment *alignment, const rid_clue *clues, int count, int degree,
                           rid_work work) {
    equations *e = RID_TAKE(&work, equations, 1);
    if (e == NULL) {
        return RID_NO_MEMORY;
    }
    memset(e->moments, 0, sizeof e->moments);
    e->degree = degree, e->terms = (degree + 1) * (degree + 2) / 2;
    e->unit = rid_max(alignment->columns, alignment->rows) > 32 ? 4 : 3; // keeps places within 2
    add_clues(e, alignment, clues, count);
    set_up(e);
    solve(e);
    set_shifts(alignment, e);
    return RID_OK;
}
