// The parts of Mbed TLS that the link uses.
#ifndef CRYPTO_CONFIG_H
#define CRYPTO_CONFIG_H

#include <stddef.h>

#define MBEDTLS_AES_C
#define MBEDTLS_AES_ROM_TABLES
#define MBEDTLS_AES_FEWER_TABLES
#define MBEDTLS_AES_ONLY_128_BIT_KEY_LENGTH
#define MBEDTLS_BLOCK_CIPHER_NO_DECRYPT
#define MBEDTLS_CIPHER_MODE_CTR
#define MBEDTLS_MD_C
#define MBEDTLS_SHA256_C

// Its HMAC asks for memory, which crypto.c lends from the stack.
#define MBEDTLS_PLATFORM_C
#define MBEDTLS_PLATFORM_MEMORY
#define MBEDTLS_PLATFORM_CALLOC_MACRO rid_crypto_lend
#define MBEDTLS_PLATFORM_FREE_MACRO (void)
void *rid_crypto_lend(size_t count, size_t size);

#endif
