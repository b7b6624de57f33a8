// Any bytes as a template: as the view, and as the stored finger.
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint8_t *copy = fuzz_copy(data, size);
    rid_template input = {copy, size};
    if (rid_template_check(input) == RID_OK) {
        assert(size <= RID_TEMPLATE_BYTES && size % 4 == 0 && rid_template_parts(input) > 0);
        rid_template_area(input);
    }
    fuzz_core(input, fuzz_finger(0), fuzz_model());
    fuzz_core(fuzz_view(0), input, fuzz_model());
    free(copy);
    return 0;
}
