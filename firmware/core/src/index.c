// A template's entries for the inverted index.
#include "describe.h"
#include "template.h"
#include "work.h"

rid_status rid_index(rid_posting *postings, uint16_t *words, size_t *count, rid_template finger,
                     uint16_t slot, const rid_model *model, rid_work work) {
    *count = 0;
    rid_describer *describer = RID_TAKE(&work, rid_describer, 1);
    rid_status status = rid_template_check(finger);
    for (uint32_t part = 0; status == RID_OK && part < rid_template_parts(finger); part++) {
        rid_work rest = work;
        rid_map map;
        status = rid_template_unpack(&map, finger, part, &rest);
        for (int i = 0; status == RID_OK && i < map.point_count; i++) {
            const rid_descriptor *descriptor =
                rid_describe(describer, &map, map.points, i, map.point_count, model);
            uint16_t word;
            rid_near_words(&word, 1, descriptor, &describer->ruler, &model->vocabulary);
            size_t place = (*count)++;
            for (; place > 0 && words[place - 1] > word; place--) {
                words[place] = words[place - 1];
                postings[place] = postings[place - 1];
            }
            words[place] = word;
            postings[place] = rid_posting_of(descriptor, map.points[i], part, slot);
        }
    }
    return status;
}
