// The cryptography that the link needs, all of it from Mbed TLS.
#ifndef CRYPTO_H
#define CRYPTO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    RID_HMAC_BYTES = 32,
    RID_AES_BYTES = 16, // of a key and of a block
};

// HMAC-SHA-256 under a key of 32 bytes. `tag` may be the key or the data.
void rid_hmac(uint8_t *tag, const uint8_t *key, const uint8_t *data, size_t size);

// A key for one purpose: the HMAC of its label.
void rid_derive(uint8_t *derived, const uint8_t *key, const char *label);

// AES-128 in counter mode, in place. The counter block advances.
void rid_aes_ctr(uint8_t *data, size_t size, uint8_t *counter, const uint8_t *key);

// Compares in constant time.
bool rid_equal(const uint8_t *a, const uint8_t *b, size_t size);

// Zeroes a secret, in a way that the compiler keeps.
void rid_wipe(void *secret, size_t size);

#endif
