// Transfers of the model and the cluster tree.
#include "app.h"

rid_reply command_blob_begin(app_call *call) {
    const rid_blob_offset *end = (const rid_blob_offset *)call->body;
    if (end->blob > RID_BLOB_TREE) {
        return RID_REPLY_MALFORMED;
    }
    return app_store_reply(rid_store_blob_begin(app_store, (rid_blob)end->blob, end->offset));
}

rid_reply command_blob_write(app_call *call) {
    uint32_t offset = app_argument(call);
    return app_store_reply(rid_store_blob_write(app_store, offset, call->body + sizeof offset,
                                                (uint32_t)(call->size - sizeof offset)));
}

rid_reply command_blob_commit(app_call *call) {
    return app_store_reply(rid_store_blob_commit(app_store, app_argument(call)));
}

rid_reply command_blob_read(app_call *call) {
    const rid_blob_offset *place = (const rid_blob_offset *)call->body;
    size_t size = 0;
    uint32_t crc = 0;
    const uint8_t *data = place->blob <= RID_BLOB_TREE
                              ? rid_store_blob(&size, &crc, app_store, (rid_blob)place->blob)
                              : NULL;
    if (!data || place->offset > size) {
        return RID_REPLY_NOT_FOUND;
    }
    size_t left = size - place->offset;
    app_reply(call, data + place->offset, left < RID_BODY_BYTES ? left : RID_BODY_BYTES);
    return RID_REPLY_OK;
}
