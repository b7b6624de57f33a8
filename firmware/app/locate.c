// The circular sampling method on an image from the host.
#include <string.h>

#include "app.h"
#include "board.h"
#include "ridgeid_locate.h"
#include "sensor.h"

enum { PAGE_POINTS = RID_BODY_BYTES / sizeof(rid_locate_point) };

static size_t uploaded; // bytes of a window in the scratch area

// The last run, while its points are being read.
static struct {
    rid_locate_image image;
    rid_locate_options options;
    uint8_t *map; // NULL if there is nothing to read
    uint32_t cursor;
    rid_work work;
} run;

static bool keep_memory(void) {
    bool kept = app_borrow(APP_USER_LOCATE);
    if (!kept) {
        uploaded = 0;
        run.map = NULL;
    }
    return kept;
}

rid_reply command_locate_write(app_call *call) {
    uint32_t offset = app_argument(call);
    size_t size = call->size - sizeof offset;
    keep_memory();
    run.map = NULL;
    if (offset != 0 && offset != uploaded) {
        return RID_REPLY_OUT_OF_ORDER;
    }
    if (size > sizeof app_scratch - offset) {
        return RID_REPLY_MALFORMED;
    }
    memcpy(app_scratch + offset, call->body + sizeof offset, size);
    uploaded = offset + size;
    return RID_REPLY_OK;
}

static rid_reply open_frame(void) {
    bool from_host = app_borrow(APP_USER_HOST);
    keep_memory();
    if (!from_host) {
        return RID_REPLY_OUT_OF_ORDER;
    }
    rid_status status = rid_locate_prepare(&run.image, sensor_frame, &sensor_profile, &run.work);
    return status == RID_OK ? RID_REPLY_OK : RID_REPLY_CORE_FAULT;
}

static rid_reply open_window(uint16_t width, uint16_t height) {
    if (!keep_memory()) {
        return RID_REPLY_OUT_OF_ORDER;
    }
    size_t pixels = (size_t)width * height;
    if (width % RID_LOCATE_CELL || height % RID_LOCATE_CELL || pixels == 0 || pixels > uploaded ||
        uploaded - pixels != pixels / (RID_LOCATE_CELL * RID_LOCATE_CELL)) {
        return RID_REPLY_MALFORMED;
    }
    run.image = (rid_locate_image){(int8_t *)app_scratch, app_scratch + pixels, width, height};
    return RID_REPLY_OK;
}

rid_reply command_locate_run(app_call *call) {
    const rid_locate_request *request = (const void *)call->body;
    if (!rid_locate_options_valid(&request->options)) {
        return RID_REPLY_MALFORMED;
    }
    uint32_t start = board_work_count();
    run.map = NULL;
    run.options = request->options;
    run.work = app_work;
    run.cursor = 0;
    rid_reply opened = request->width ? open_window(request->width, request->height) : open_frame();
    if (opened != RID_REPLY_OK) {
        return opened;
    }
    rid_locate_reply reply;
    uint8_t *map = NULL;
    if (rid_locate(&map, &reply.summary, &run.image, &run.options, &request->basis, &run.work,
                   app_busy) != RID_OK) {
        return RID_REPLY_CORE_FAULT;
    }
    reply.work = board_work_count() - start;
    run.map = map;
    keep_memory(); // the loan counts from now
    app_reply(call, &reply, sizeof reply);
    return RID_REPLY_OK;
}

rid_reply command_locate_read(app_call *call) {
    if (!keep_memory() || !run.map) {
        return RID_REPLY_OUT_OF_ORDER;
    }
    rid_locate_point *points = (void *)call->reply;
    size_t count = rid_locate_list(points, PAGE_POINTS, &run.cursor, run.map, &run.image);
    if (rid_locate_measure(points, count, &run.image, &run.options, run.work) != RID_OK) {
        return RID_REPLY_CORE_FAULT;
    }
    call->reply_size = count * sizeof *points;
    return RID_REPLY_OK;
}
