// Packs the phases of four cells as one plane wave, and the detail that it leaves.
#include "map.h"

const uint8_t rid_wavenumbers[RID_WAVENUMBERS] = {24, 26, 28, 30, 32, 34, 36, 38,
                                                  41, 44, 47, 50, 54, 58, 62, 67};

const int8_t rid_details[8] = {0, 16, 40, 80, -128, -80, -40, -16};

// The place in rid_details for each sixteenth of a turn.
static const uint8_t nearest_details[16] = {0, 1, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 5, 6, 6, 7};

// Carries each cell's phase to the centre of the block, along a wave.
static void to_centre(int32_t centred[4], const uint8_t phases[4], rid_wave wave) {
    int32_t x = rid_phase_step(wave, 2 * 256, 0), y = rid_phase_step(wave, 0, 2 * 256);
    centred[0] = phases[0] + x + y, centred[1] = phases[1] - x + y;
    centred[2] = phases[2] + x - y, centred[3] = phases[3] - x - y;
}

static uint32_t nearest_wavenumber(int32_t wavenumber) {
    uint32_t place = 0;
    for (uint32_t step = RID_WAVENUMBERS / 2; step > 0; step /= 2) {
        const uint8_t *above = rid_wavenumbers + place + step;
        place += 2 * wavenumber >= above[-1] + above[0] ? step : 0;
    }
    return place;
}

// The mean of four phases that lie near each other.
static int32_t mean_phase(const int32_t phases[4]) {
    int32_t right = rid_wrap(phases[1] - phases[0]), below = rid_wrap(phases[2] - phases[0]);
    int32_t between = (right + below) / 2;
    int32_t corner = between + rid_wrap(phases[3] - phases[0] - between);
    return phases[0] + rid_round(right + below + corner, 2);
}

rid_block rid_block_pack(rid_cells cells) {
    rid_wave carrier = cells.carrier;
    if (carrier.quality == 0) {
        return 0;
    }
    rid_block block = (uint32_t)rid_clamp(carrier.quality / 2, 1, RID_BEST_QUALITY / 2) |
                      nearest_wavenumber(carrier.wavenumber) << 3 |
                      (uint32_t)(carrier.normal / 2) << 7;
    int32_t phases[4];
    to_centre(phases, cells.phases, rid_block_wave(block));
    block |= (uint32_t)(rid_round(mean_phase(phases), 5) & 7) << 13;
    block |= (uint32_t)(rid_clamp(rid_round(cells.shade, 4), -7, 7) & 15) << 16;
    for (int cell = 0; cell < 4; cell++) {
        int32_t detail = phases[cell] - rid_block_wave(block).phase;
        block |= (uint32_t)nearest_details[rid_round(detail, 4) & 15] << (20 + 3 * cell);
    }
    return block;
}
