// Cluster trees. One that passes for sound must be safe to walk, and give a route of its own
// leaves.
#include "fuzz.h"
#include "tree_format.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint8_t *bytes = fuzz_copy(data, size);
    const rid_model *model = fuzz_model();
    const rid_tree *tree = NULL;
    fuzz_blind_checksums = true;
    rid_status status = rid_tree_open(&tree, bytes, size, model);
    fuzz_blind_checksums = false;
    if (status == RID_OK) {
        rid_route route;
        status = rid_tree_walk(&route, fuzz_view(0), tree, model, fuzz_work());
        assert(status == RID_OK && route.count == tree->visits);
        for (uint32_t i = 0; i < route.count; i++) {
            assert(route.leaves[i] <= tree->splits);
        }
        rid_tree_admits(tree, &route, (const uint8_t *)"a", 1);
    }
    free(bytes);
    return 0;
}
