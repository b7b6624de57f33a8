// Classifies a vector by how well a few principal components rebuild it.
#include "locate.h"

bool rid_subspace_holds(const rid_subspace *subspace, const uint16_t *vector, int length) {
    uint32_t total = 0;
    for (int i = 0; i < length; i++) {
        total += vector[i];
    }
    if (total == 0) {
        return false;
    }
    // The axes are orthonormal, so the error is the squared length less the squared projections.
    // 64 bits hold these whatever a model contains.
    int32_t centred[RID_LOCATE_BINS];
    int64_t error = 0;
    for (int i = 0; i < length; i++) {
        uint32_t share = (vector[i] * (uint32_t)RID_LOCATE_ONE + total / 2) / total;
        centred[i] = (int32_t)share - subspace->mean[i];
        error += (int64_t)centred[i] * centred[i];
    }
    for (int axis = 0; axis < RID_LOCATE_AXES; axis++) {
        int64_t sum = 0;
        for (int i = 0; i < length; i++) {
            sum += (int64_t)centred[i] * subspace->axes[axis][i];
        }
        int32_t along = (int32_t)(sum / RID_LOCATE_AXIS_ONE);
        error -= (int64_t)along * along;
    }
    return error <= subspace->limit;
}
