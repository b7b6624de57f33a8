#include "install.h"
#include "crypto.h"

#include <string.h>

static rid_update_status judge(const rid_image_header *offered, const rid_image_header *running,
                               uint32_t spare_slot) {
    if (!rid_image_plausible(offered, spare_slot)) {
        return RID_UPDATE_MALFORMED;
    }
    if (memcmp(offered->board, running->board, sizeof running->board) != 0) {
        return RID_UPDATE_WRONG_BOARD;
    }
    if (memcmp(offered->sensor, running->sensor, sizeof running->sensor) != 0) {
        return RID_UPDATE_WRONG_SENSOR;
    }
    return offered->version < running->version ? RID_UPDATE_DOWNGRADE : RID_UPDATE_OK;
}

static bool vouched(const rid_update_offer *offer, const void *image, const uint8_t *owner_key) {
    uint8_t secret[RID_HMAC_BYTES];
    rid_derive(secret, owner_key, "firmware");
    rid_hmac(secret, secret, image, offer->header.size);
    bool equal = rid_equal(secret, offer->voucher, sizeof secret);
    rid_wipe(secret, sizeof secret);
    return equal;
}

rid_update_status rid_install_begin(rid_install *install, const rid_flash *flash,
                                    uint32_t running_slot, const rid_update_offer *offer) {
    *install = (rid_install){0};
    uint32_t spare_slot = !running_slot;
    rid_update_status status =
        judge(&offer->header, rid_slot_header(flash, running_slot), spare_slot);
    if (status != RID_UPDATE_OK) {
        return status;
    }
    if (!rid_slot_confirm(flash, running_slot) || !rid_slot_unseal(flash, spare_slot)) {
        return RID_UPDATE_FLASH_FAULT;
    }
    *install = (rid_install){.flash = flash, .offer = *offer};
    return RID_UPDATE_OK;
}

rid_update_status rid_install_write(rid_install *install, uint32_t offset, const uint8_t *bytes,
                                    uint32_t size) {
    const rid_image_header *header = &install->offer.header;
    if (!install->flash || offset != install->written || size > header->size - offset) {
        return RID_UPDATE_OUT_OF_ORDER;
    }
    if (!rid_flash_overwrite(install->flash, rid_slot_offset(header->slot) + offset, bytes, size)) {
        install->flash = NULL;
        return RID_UPDATE_FLASH_FAULT;
    }
    install->written += size;
    return RID_UPDATE_OK;
}

rid_update_status rid_install_finish(rid_install *install, const uint8_t *owner_key) {
    const rid_flash *flash = install->flash;
    const rid_image_header *offered = &install->offer.header;
    install->flash = NULL;
    if (!flash || install->written != offered->size) {
        return RID_UPDATE_OUT_OF_ORDER;
    }
    const rid_image_header *stored = rid_slot_header(flash, offered->slot);
    if (!vouched(&install->offer, stored, owner_key)) {
        return RID_UPDATE_NOT_VOUCHED;
    }
    if (memcmp(stored, offered, sizeof *stored) != 0 || !rid_slot_intact(flash, offered->slot)) {
        return RID_UPDATE_MALFORMED;
    }
    return rid_slot_seal(flash, offered->slot) ? RID_UPDATE_OK : RID_UPDATE_FLASH_FAULT;
}
