// Enrolment: grows mosaics from the views of a finger, and fits them into its share of the flash.
#include <string.h>

#include "canvas.h"
#include "points.h"
#include "relax.h"
#include "template.h"
#include "verify.h"
#include "work.h"

enum {
    MATCHES = 128,
    SURE_LINK = 9 * RID_SCORE_ONE, // joins at once; a weaker one waits until it is the best left
    WEAKEST_LINK = 11 * RID_SCORE_ONE / 2,
    BLOCKS_A_POINT = 10,      // real ridges have one in 14; any more are noise
    SMALLEST_CROP = 100,      // blocks, of a view that fills spare room
    WEAKEST_SPARE_POINT = 16, // a quality; a point costs as much as seven blocks
    SMALLEST_PART = 256,      // bytes
};

// One part of one input.
typedef struct {
    const rid_template *owner;
    uint8_t part;
    bool linkable;
    uint8_t mosaic; // the number of the one that holds it, from 1; or 0
    int16_t tried;  // the size of the mosaic, in pieces, when it was last tried against it
    int32_t quality;
    int32_t score; // of that try
    int32_t news;  // Q8: the part of its quality that the mosaic then did not render
} piece;

typedef struct {
    const rid_model *model;
    piece *pieces;
    int count, members; // pieces in all, and in the mosaic
    uint8_t mosaic;
    rid_canvas *canvas;
    rid_map map;           // of the canvas
    rid_posting *postings; // the members' points, at their places on the canvas
    size_t posted, postable;
    uint8_t *finger;
    size_t size;
    int points; // in the finger so far
} merger;

static rid_status list_pieces(merger *m, const rid_template *views, size_t count, rid_work work) {
    for (size_t i = 0; i < count; i++) {
        for (uint32_t part = 0; part < rid_template_parts(views[i]); part++) {
            rid_work rest = work;
            rid_map map;
            rid_status status = rid_template_unpack(&map, views[i], part, &rest);
            if (status != RID_OK) {
                return status;
            }
            m->pieces[m->count++] = (piece){.owner = &views[i],
                                            .part = (uint8_t)part,
                                            .linkable = map.columns * map.rows <= RID_VIEW_BLOCKS,
                                            .quality = rid_map_quality(&map)};
        }
    }
    return RID_OK;
}

// Paints a piece, and posts its points for later pieces to find.
static rid_status join(merger *m, piece *p, const rid_map *view, const rid_alignment *alignment,
                       rid_work work) {
    rid_canvas_paint(m->canvas, view, alignment);
    p->mosaic = m->mosaic;
    p->news = 0;
    m->members++;
    rid_work rest = work;
    rid_describer *describer = RID_TAKE(&rest, rid_describer, 1);
    for (int i = 0; describer != NULL && i < view->point_count && m->posted < m->postable; i++) {
        const rid_descriptor *descriptor =
            rid_describe(describer, view, view->points, i, view->point_count, m->model);
        rid_point point = view->points[i];
        rid_vector place = rid_warp_point(alignment, point);
        point = rid_point_pack(rid_clamp(rid_round(place.x, 8), 0, 511),
                               rid_clamp(rid_round(place.y, 8), 0, 511),
                               rid_point_direction(point) + alignment->turn, 0);
        m->postings[m->posted++] = rid_posting_of(descriptor, point, 0, 0);
    }
    rid_canvas_render(&m->map, m->canvas, 1);
    return describer == NULL ? RID_NO_MEMORY : rid_find_points(&m->map, RID_PART_POINTS, work);
}

static rid_status start_mosaic(merger *m, piece *seed, rid_work work) {
    memset(m->canvas, 0, sizeof *m->canvas);
    m->mosaic++, m->members = 0, m->posted = 0;
    for (int i = 0; i < m->count; i++) {
        m->pieces[i].tried = 0;
    }
    rid_map view;
    rid_status status = rid_template_unpack(&view, *seed->owner, seed->part, &work);
    if (status != RID_OK) {
        return status;
    }
    rid_alignment centred = {.affine = {.a = 4096,
                                        .d = 4096,
                                        .x = (RID_MAP_SIDE - view.columns) / 2 * RID_BLOCK * 256,
                                        .y = (RID_MAP_SIDE - view.rows) / 2 * RID_BLOCK * 256}};
    return join(m, seed, &view, &centred, work);
}

static rid_status fetch(rid_map *map, const void *context, uint16_t slot, uint8_t part,
                        rid_work *work) {
    (void)slot, (void)part, (void)work;
    *map = *(const rid_map *)context;
    return RID_OK;
}

// Scores a piece against the mosaic, and joins it if it reaches `least`.
static rid_status try_piece(merger *m, piece *p, int32_t least, rid_work work) {
    rid_lookup lookup;
    rid_leader leader;
    rid_verifier verifier = {&lookup, &m->map, fetch, NULL, SURE_LINK, NULL};
    rid_status status = rid_lookup_open(&lookup, *p->owner, p->part, MATCHES, m->model, &work);
    if (status == RID_OK) {
        status = rid_verify_finger(&leader, &lookup, m->postings, m->posted, &verifier, work);
    }
    if (status != RID_OK) {
        return status;
    }
    p->tried = (int16_t)m->members, p->score = leader.score;
    p->news = p->quality * (256 - leader.overlap * rid_max(leader.agreement, 0) / 256);
    if (leader.score < least || leader.pairs.count == 0) {
        return RID_OK;
    }
    rid_alignment alignment = {.pairs = leader.pairs};
    rid_align(&alignment, &lookup.probe, &m->map);
    status = rid_relax(&alignment, leader.start, &lookup.probe, &m->map, &work);
    status = status == RID_OK ? rid_level_off(&alignment, &lookup.probe, &m->map, work) : status;
    return status == RID_OK ? join(m, p, &lookup.probe.map, &alignment, work) : status;
}

static rid_status grow_mosaic(merger *m, rid_work work) {
    rid_status status = RID_OK;
    for (int before = 0; status == RID_OK && m->members > before;) {
        before = m->members;
        piece *best = NULL;
        for (piece *p = m->pieces; status == RID_OK && p < m->pieces + m->count; p++) {
            if (p->mosaic == 0 && p->linkable) {
                status = p->tried < m->members ? try_piece(m, p, SURE_LINK, work) : RID_OK;
                best = best == NULL || p->score > best->score ? p : best;
            }
        }
        if (status == RID_OK && m->members == before && best != NULL &&
            best->score >= WEAKEST_LINK) {
            status = try_piece(m, best, WEAKEST_LINK, work);
        }
    }
    return status;
}

static int32_t bytes_left(const merger *m) {
    return RID_FINGER_BYTES - (int32_t)m->size - m->points * (int32_t)sizeof(rid_posting);
}

static bool fits(const merger *m, const rid_map *map, int32_t allowance) {
    size_t size = rid_part_size(map, RID_COARSE);
    return (int32_t)(size + (size_t)map->point_count * sizeof(rid_posting)) <= allowance &&
           m->size + size <= RID_TEMPLATE_BYTES &&
           m->points + map->point_count <= RID_FINGER_POSTINGS &&
           rid_template_parts((rid_template){m->finger, m->size}) < RID_TEMPLATE_PARTS;
}

static void keep(merger *m, const rid_map *map) {
    m->size = rid_template_append(m->finger, m->size, map, RID_COARSE);
    m->points += map->point_count;
}

// Drops the blocks that were seen least, and least well, until the mosaic fits.
static rid_status keep_mosaic(merger *m, int32_t allowance, rid_work work) {
    for (int32_t least = 1; least < 256; least += 1 + least / 8) {
        rid_window window = rid_canvas_render(&m->map, m->canvas, least);
        if (window.columns == 0) {
            break;
        }
        rid_map_crop(&m->map, window);
        int most = rid_min(rid_map_contact(&m->map) / BLOCKS_A_POINT + 4,
                           rid_min(RID_PART_POINTS, RID_FINGER_POSTINGS - m->points));
        if (most == 0 || !fits(m, &m->map, allowance)) {
            continue;
        }
        if (rid_find_points(&m->map, most, work) != RID_OK) {
            return RID_NO_MEMORY;
        }
        if (fits(m, &m->map, allowance)) {
            keep(m, &m->map);
            break;
        }
    }
    return RID_OK;
}

// Tries the members against their finished mosaic, to learn how well it renders each. A pair is not
// worth the time: there is room for both.
static rid_status review_members(merger *m, rid_work work) {
    rid_status status = RID_OK;
    for (piece *p = m->pieces; status == RID_OK && p < m->pieces + m->count; p++) {
        if (p->mosaic == m->mosaic && p->linkable && m->members > 1) {
            p->news = p->quality * 256;
            status = m->members > 2 ? try_piece(m, p, INT32_MAX, work) : RID_OK;
        }
    }
    return status;
}

static piece *most_news(const merger *m) {
    piece *best = NULL;
    for (piece *p = m->pieces; p < m->pieces + m->count; p++) {
        best = p->news > (best == NULL ? 0 : best->news) ? p : best;
    }
    return best;
}

static void drop_weak_points(rid_map *view) {
    int kept = 0;
    for (int i = 0; i < view->point_count; i++) {
        view->points[kept] = view->points[i];
        kept += rid_point_quality(view->points[i]) >= WEAKEST_SPARE_POINT;
    }
    view->point_count = kept;
}

// Spends what is left on the views that the mosaics render worst: skin stretched another way.
static rid_status keep_views(merger *m, rid_work work) {
    for (piece *p = most_news(m); p != NULL; p->news = 0, p = most_news(m)) {
        rid_work rest = work;
        rid_map view;
        rid_status status = rid_template_unpack(&view, *p->owner, p->part, &rest);
        if (status != RID_OK) {
            return status;
        }
        drop_weak_points(&view);
        while (!fits(m, &view, bytes_left(m)) && view.columns * view.rows > SMALLEST_CROP) {
            int tall = view.rows > view.columns, wide = !tall;
            rid_map_crop(&view,
                         (rid_window){wide, tall, view.columns - 2 * wide, view.rows - 2 * tall});
        }
        if (fits(m, &view, bytes_left(m))) {
            keep(m, &view);
        }
    }
    return RID_OK;
}

static piece *best_unplaced(const merger *m) {
    piece *best = NULL;
    for (piece *p = m->pieces; p < m->pieces + m->count; p++) {
        best = p->mosaic == 0 && (best == NULL || p->quality > best->quality) ? p : best;
    }
    return best;
}

static rid_status make_mosaics(merger *m, rid_work work) {
    rid_status status = RID_OK;
    for (int left = m->count; status == RID_OK && left > 0 && m->mosaic < RID_TEMPLATE_PARTS &&
                              bytes_left(m) >= SMALLEST_PART;
         left -= m->members) {
        status = start_mosaic(m, best_unplaced(m), work);
        status = status == RID_OK ? grow_mosaic(m, work) : status;
        status = status == RID_OK ? review_members(m, work) : status;
        // A mosaic of very few pieces leaves room for that of the many.
        int32_t allowance = 4 * m->members >= left ? bytes_left(m) : bytes_left(m) * 2 / 3;
        status = status == RID_OK ? keep_mosaic(m, allowance, work) : status;
    }
    return status;
}

rid_status rid_merge(uint8_t *finger, size_t *size, const rid_template *views, size_t count,
                     const rid_model *model, rid_work work) {
    *size = 0;
    size_t pieces = 0;
    for (size_t i = 0; i < count; i++) {
        if (rid_template_check(views[i]) != RID_OK) {
            return RID_BAD_TEMPLATE;
        }
        pieces += rid_template_parts(views[i]);
    }
    merger m = {.model = model, .postable = RID_PART_POINTS + count * 20, .finger = finger};
    m.size = rid_template_begin(finger);
    m.pieces = RID_TAKE(&work, piece, pieces);
    m.postings = RID_TAKE(&work, rid_posting, m.postable);
    m.canvas = RID_TAKE(&work, rid_canvas, 1);
    m.map.points = RID_TAKE(&work, rid_point, RID_PART_POINTS);
    m.map.blocks = RID_TAKE(&work, rid_block, RID_MAP_SIDE * RID_MAP_SIDE);
    rid_status status = m.map.blocks == NULL ? RID_NO_MEMORY : list_pieces(&m, views, count, work);
    status = status == RID_OK ? make_mosaics(&m, work) : status;
    status = status == RID_OK ? keep_views(&m, work) : status;
    status = status == RID_OK ? rid_template_check((rid_template){finger, m.size}) : status;
    *size = status == RID_OK ? m.size : 0;
    return status;
}
