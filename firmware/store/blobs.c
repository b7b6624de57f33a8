// The model and the cluster tree. Each lies whole in one of three areas, and the journal says
// which.
#include "internal.h"

static uint32_t area_start(const rid_store *store, uint32_t area) {
    return store->config.start + area * RID_STORE_BLOB_BYTES;
}

static bool is_used(const rid_store *store, uint32_t area) {
    for (int blob = RID_BLOB_MODEL; blob <= RID_BLOB_TREE; blob++) {
        if (store->blobs[blob].place.size > 0 && store->blobs[blob].place.area == area) {
            return true;
        }
    }
    return store->upload.active && store->upload.area == area;
}

// Looks for bytes in unused areas, from a sector on.
static void find_litter(rid_store *store, uint32_t from) {
    store->has_blob_litter = false;
    for (uint32_t offset = from; offset < area_start(store, RID_BLOB_AREAS);
         offset += RID_FLASH_SECTOR) {
        if (!is_used(store, (offset - store->config.start) / RID_STORE_BLOB_BYTES) &&
            !rid_flash_blank(store->config.flash, offset, RID_FLASH_SECTOR)) {
            store->has_blob_litter = true;
            store->blob_litter = offset;
            return;
        }
    }
}

step_status rid_blobs_erase_step(rid_store *store) {
    if (!store->has_blob_litter) {
        return IDLE;
    }
    bool erased = rid_flash_erase(store->config.flash, store->blob_litter);
    find_litter(store, store->blob_litter + RID_FLASH_SECTOR);
    return fault_unless(erased);
}

static const uint8_t *checked(const rid_store *store, rid_blob blob, rid_blob_place place) {
    const uint8_t *data = at(store, area_start(store, place.area));
    const rid_model *model = NULL;
    bool good = checksum(data, place.size) == place.crc &&
                (blob != RID_BLOB_MODEL || rid_model_open(&model, data, place.size) == RID_OK);
    return good ? data : NULL;
}

void rid_blobs_open(rid_store *store) {
    for (int blob = RID_BLOB_MODEL; blob <= RID_BLOB_TREE; blob++) {
        rid_blob_place place;
        bool found =
            rid_journal_read(&place, sizeof place, store, (uint8_t)(RID_KEY_BLOB + blob)) &&
            place.area < RID_BLOB_AREAS && place.size > 0 && place.size <= RID_STORE_BLOB_BYTES;
        store->blobs[blob] =
            found ? (blob_info){checked(store, (rid_blob)blob, place), place} : (blob_info){0};
    }
    const blob_info *stored = &store->blobs[RID_BLOB_MODEL];
    store->model = store->config.model;
    if (stored->data) {
        rid_model_open(&store->model, stored->data, stored->place.size);
    }
    find_litter(store, store->config.start);
}

const rid_model *rid_store_model(const rid_store *store) {
    return store->model;
}

const uint8_t *rid_store_blob(size_t *size, uint32_t *crc, const rid_store *store, rid_blob blob) {
    const blob_info *info = &store->blobs[blob];
    *size = info->data ? info->place.size : 0;
    *crc = info->data ? info->place.crc : 0;
    return info->data;
}

rid_store_status rid_store_blob_begin(rid_store *store, rid_blob blob, uint32_t size) {
    if (store->refusal != RID_STORE_OK) {
        return store->refusal;
    }
    if ((uint32_t)blob > RID_BLOB_TREE || size > RID_STORE_BLOB_BYTES) {
        return RID_STORE_INVALID;
    }
    store->upload.active = false;
    uint32_t area = 0;
    while (is_used(store, area)) {
        area++;
    }
    store->upload = (blob_upload){.active = true, .blob = blob, .area = area, .size = size};
    find_litter(store, store->config.start);
    return RID_STORE_OK;
}

rid_store_status rid_store_blob_write(rid_store *store, uint32_t offset, const uint8_t *bytes,
                                      uint32_t size) {
    blob_upload *upload = &store->upload;
    if (!upload->active || offset > upload->written || size > upload->size - offset) {
        return RID_STORE_INVALID;
    }
    uint32_t start = area_start(store, upload->area);
    if (offset < upload->written) {
        bool repeated =
            size <= upload->written - offset && memcmp(at(store, start + offset), bytes, size) == 0;
        return repeated ? RID_STORE_OK : RID_STORE_INVALID;
    }
    bool done = rid_flash_overwrite(store->config.flash, start + offset, bytes, size);
    upload->written += done ? size : 0;
    return fault_unless(done);
}

rid_store_status rid_store_blob_commit(rid_store *store, uint32_t crc) {
    blob_upload *upload = &store->upload;
    if (!upload->active) {
        return RID_STORE_INVALID;
    }
    rid_blob_place place = {upload->area, upload->size, crc};
    rid_store_status status = RID_STORE_DAMAGED;
    if (place.size == 0 || (upload->written == place.size && checked(store, upload->blob, place))) {
        status = rid_journal_put(store, (uint8_t)(RID_KEY_BLOB + upload->blob), &place,
                                 place.size > 0 ? sizeof place : 0);
    }
    upload->active = false;
    rid_blobs_open(store);
    rid_index_follow_model(store);
    return status;
}
