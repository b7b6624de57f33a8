// Update images: a run of offers, pieces, restarts, power cuts and damage to the spare slot.
// Whatever comes, the device keeps an image to start, and none of a lower version than it had.
#include "crypto.h"
#include "fuzz.h"
#include "install.h"
#include "rid_nor.h"

enum { OFFER, PIECE, FINISH, VOUCH_AND_FINISH, RESTART, FAILED_RESTART, CUT, DAMAGE, STEPS };
enum { FIRST_VERSION = 5, MOST_STEPS = 40 };

static const uint8_t key[RID_HMAC_BYTES] = {1};
static _Alignas(4) uint8_t cells[LAYOUT_STORE]; // ASan sees any access to the store's part
static rid_nor nor;
static rid_install install;
static uint32_t running;
static bool vouched;

static void leave_the_factory(void) {
    const rid_image_header header = {RID_IMAGE_MAGIC, RID_IMAGE_FORMAT, FIRST_VERSION, 300, 0,
                                     "board",         "sensor"};
    uint8_t *image = cells + rid_slot_offset(0);
    memset(cells, 0xff, sizeof cells);
    memcpy(image, &header, sizeof header);
    uint32_t crc = rid_crc32(0, image, header.size - sizeof crc);
    memcpy(image + header.size - sizeof crc, &crc, sizeof crc);
    rid_nor_init(&nor, cells, sizeof cells);
    assert(rid_slot_seal(&nor.flash, 0) && rid_slot_confirm(&nor.flash, 0));
    running = 0;
    vouched = false;
}

// An image that does not start gets no command, so it restarts until another does.
static void restart(bool new_image_starts) {
    assert(nor.violations == 0);
    rid_nor_init(&nor, cells, sizeof cells);
    install = (rid_install){0};
    int slot = rid_slot_choose(&nor.flash);
    for (int i = 0; i < RID_SLOT_TRIES && !new_image_starts; i++) {
        slot = rid_slot_choose(&nor.flash);
    }
    assert(slot == 0 || (slot == 1 && vouched));
    const rid_image_header *header = rid_slot_header(&nor.flash, slot);
    assert(header->version >= rid_slot_header(&nor.flash, running)->version);
    assert(strcmp(header->board, "board") == 0 && strcmp(header->sensor, "sensor") == 0);
    assert(rid_slot_confirm(&nor.flash, slot));
    running = slot;
}

static void take(void *bytes, size_t size, fuzz_input *input) {
    for (size_t i = 0; i < size; i++) {
        ((uint8_t *)bytes)[i] = fuzz_number(input, 1);
    }
}

// No fuzzer finds an HMAC, so this plays an owner who vouches for whatever arrived.
static void vouch(void) {
    uint8_t *voucher = install.offer.voucher;
    if (install.flash) {
        rid_derive(voucher, key, "firmware");
        rid_hmac(voucher, voucher, cells + rid_slot_offset(!running), install.written);
        vouched = true;
    }
}

static void step(fuzz_input *input) {
    switch (fuzz_number(input, 1) % STEPS) {
    case OFFER: {
        rid_update_offer offer;
        take(&offer, sizeof offer, input);
        rid_install_begin(&install, &nor.flash, running, &offer);
        break;
    }
    case PIECE: {
        uint32_t offset = fuzz_number(input, 4);
        uint32_t size = fuzz_number(input, 2) % (2 * RID_FLASH_SECTOR);
        uint8_t *bytes = malloc(size);
        take(bytes, size, input);
        rid_install_write(&install, offset, bytes, size);
        free(bytes);
        break;
    }
    case FINISH:
        assert(rid_install_finish(&install, key) != RID_UPDATE_OK);
        break;
    case VOUCH_AND_FINISH:
        vouch();
        rid_install_finish(&install, key);
        break;
    case RESTART:
        restart(true);
        break;
    case FAILED_RESTART:
        restart(false);
        break;
    case CUT:
        nor.cut_at = nor.operations + 1 + fuzz_number(input, 1);
        nor.seed = fuzz_number(input, 1);
        break;
    default: // which only a checksum can notice
        if (!fuzz_blind_checksums) {
            uint8_t *cell = cells + rid_slot_offset(!running) + fuzz_number(input, 2);
            *cell ^= fuzz_number(input, 1);
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_input input = {data, size};
    fuzz_blind_checksums = fuzz_number(&input, 1) & 1;
    leave_the_factory();
    install = (rid_install){0};
    for (int i = 0; i < MOST_STEPS && input.size > 0; i++) {
        step(&input);
    }
    restart(true);
    return 0;
}
