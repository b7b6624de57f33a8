// Changes to the bundled model: a cut, then runs of (offset, length, value). A model that passes
// for sound, as a hostile one can, must be safe to use.
#include "fuzz.h"
#include "model.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_input input = {data, size};
    fuzz_input file = fuzz_model_file();
    if (fuzz_number(&input, 1) == 0xFF) {
        file.size = fuzz_number(&input, 3) % file.size;
    }
    uint8_t *bytes = fuzz_copy(file.data, file.size);
    if (file.size == sizeof(rid_model)) {
        ((rid_model *)bytes)->checksum = 0; // as the blind check expects it
    }
    while (input.size > 0 && file.size > 0) {
        size_t offset = fuzz_number(&input, 3) % file.size;
        size_t length = (size_t)1 << fuzz_number(&input, 1) % 18;
        length = length < file.size - offset ? length : file.size - offset;
        memset(bytes + offset, (int)fuzz_number(&input, 1), length);
    }
    const rid_model *model = NULL;
    fuzz_blind_checksums = true;
    rid_status status = rid_model_open(&model, bytes, file.size);
    fuzz_blind_checksums = false;
    assert(status == RID_OK || size > 0);
    if (status == RID_OK) {
        fuzz_core(fuzz_view(0), fuzz_finger(0), model);
    }
    free(bytes);
    return 0;
}
