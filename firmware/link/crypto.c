#include "crypto.h"

#include <string.h>

#include <mbedtls/aes.h>
#include <mbedtls/constant_time.h>
#include <mbedtls/md.h>
#include <mbedtls/platform_util.h>
#include <mbedtls/sha256.h>

// The firmware has one thread, and no thread-local storage. The host has both.
#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define PER_THREAD
#else
#define PER_THREAD _Thread_local
#endif

// What one HMAC asks for, in this order.
typedef struct {
    mbedtls_sha256_context hash;
    uint8_t pads[2 * 64];
    size_t lent; // bytes
} hmac_memory;

static PER_THREAD hmac_memory *lender;

void *rid_crypto_lend(size_t count, size_t size) {
    uint8_t *memory = (uint8_t *)lender + lender->lent;
    lender->lent += count * size;
    return lender->lent <= offsetof(hmac_memory, lent) ? memory : NULL;
}

void rid_hmac(uint8_t *tag, const uint8_t *key, const uint8_t *data, size_t size) {
    hmac_memory memory = {0};
    lender = &memory;
    const mbedtls_md_info_t *sha256 = mbedtls_md_info_from_type(MBEDTLS_MD_SHA256);
    if (mbedtls_md_hmac(sha256, key, RID_HMAC_BYTES, data, size, tag) != 0) {
        __builtin_trap(); // only if a new Mbed TLS wants more memory; never go on without a tag
    }
    lender = NULL;
}

void rid_derive(uint8_t *derived, const uint8_t *key, const char *label) {
    rid_hmac(derived, key, (const uint8_t *)label, strlen(label));
}

void rid_aes_ctr(uint8_t *data, size_t size, uint8_t *counter, const uint8_t *key) {
    mbedtls_aes_context aes;
    uint8_t stream[RID_AES_BYTES];
    size_t offset = 0;
    mbedtls_aes_init(&aes);
    mbedtls_aes_setkey_enc(&aes, key, 8 * RID_AES_BYTES);
    mbedtls_aes_crypt_ctr(&aes, size, &offset, counter, stream, data, data);
    mbedtls_aes_free(&aes);
}

bool rid_equal(const uint8_t *a, const uint8_t *b, size_t size) {
    return mbedtls_ct_memcmp(a, b, size) == 0;
}

void rid_wipe(void *secret, size_t size) {
    mbedtls_platform_zeroize(secret, size);
}
