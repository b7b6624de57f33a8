// Every byte that a device and its hosts exchange. C includes this file, and Python reads it through
// the binding. docs/protocol.md explains it.
//
// Numbers are little-endian. No struct has hidden padding. Text is UTF-8, padded with zeros.
#ifndef PROTOCOL_H
#define PROTOCOL_H

#include <stdint.h>

enum {
    RID_PROTOCOL_VERSION = 1,
    RID_MAGIC_0 = 0xA5,
    RID_MAGIC_1 = 0x1D,
    RID_BODY_BYTES = 5120, // the longest body of a request or a reply
    RID_KEY_BYTES = 32,
    RID_NONCE_BYTES = 16,
    RID_TAG_BYTES = 16,
    RID_DEVICE_ID_BYTES = 8,
    RID_FRAME_GAP_MS = 250,      // silence after which half a frame is dropped
    RID_BUSY_MS = 400,           // between the notices of a device that is still working
    RID_BAUD_FALLBACK_MS = 2500, // a raised rate lasts this long after the last authentic request
};

// ---- Frames: a header, `size` bytes of payload, and the CRC-32 of both.

typedef enum {
    RID_KIND_NOTICE = 0,    // from the device: a rid_notice in one byte. The same in all versions
    RID_KIND_HELLO = 1,     // rid_hello
    RID_KIND_CHALLENGE = 2, // rid_challenge
    RID_KIND_PROOF = 3,     // a tag
    RID_KIND_PAIR = 4,      // rid_pairing
    RID_KIND_REQUEST = 5,   // rid_envelope, the body, a tag
    RID_KIND_REPLY = 6,     // the same
} rid_kind;

typedef struct {
    uint8_t magic[2];
    uint8_t version;
    uint8_t kind;
    uint16_t size;
    uint16_t check; // the low half of the CRC-32 of the six bytes before
} rid_header;

// Notices are not authenticated, so none of them can say more than "try again" or "give up".
typedef enum {
    RID_NOTICE_READY = 0,
    RID_NOTICE_BUSY = 1,
    RID_NOTICE_DAMAGED = 2,
    RID_NOTICE_WRONG_VERSION = 3,
    RID_NOTICE_NO_SESSION = 4,
    RID_NOTICE_UNPAIRED = 5,
    RID_NOTICE_ALREADY_PAIRED = 6,
    RID_NOTICE_FLASH_FAULT = 7,
} rid_notice;

// ---- The handshake

// A key's number is also its role.
enum {
    RID_KEY_OWNER = 0,
    RID_KEY_RECOVERY = 1,
    RID_KEY_FIRST_CONTROLLER = 2,
    RID_KEYS = 10,
};

typedef struct {
    uint8_t key_number;
    uint8_t nonce[RID_NONCE_BYTES];
} rid_hello;

typedef struct {
    rid_hello hello; // repeated
    uint8_t device_id[RID_DEVICE_ID_BYTES];
    uint8_t nonce[RID_NONCE_BYTES];
    uint8_t tag[RID_TAG_BYTES];
} rid_challenge;

typedef struct {
    uint8_t device_id[RID_DEVICE_ID_BYTES];
    uint8_t seed[RID_KEY_BYTES]; // for the device's random numbers; the host forgets it
    uint8_t owner_key[RID_KEY_BYTES];
    uint8_t recovery_key[RID_KEY_BYTES];
} rid_pairing;

// ---- Requests and replies

typedef struct {
    uint32_t sequence; // from 1 in each session; a reply repeats its request's
    uint32_t code;     // a rid_command or a rid_reply. It is encrypted, with the body
} rid_envelope;

// After each: its body, and then that of its reply.
typedef enum {
    // For controllers too
    RID_COMMAND_SENSE = 1, // none; one byte, 1 if a finger is on the sensor
    RID_COMMAND_TOUCH = 2, // none; rid_verdict and the name

    // For the recovery key too, if it sets the owner's
    RID_COMMAND_SET_KEY = 8, // rid_key_change; none

    RID_COMMAND_INFO = 16,       // none; rid_info
    RID_COMMAND_SET_CONFIG = 17, // rid_config; none
    RID_COMMAND_SET_BAUD = 18,   // uint32_t; none

    // Boards and sensors: 64 to 79

    // Distinct features: 80 to 87
} rid_command;

typedef enum {
    RID_REPLY_OK = 0,
    RID_REPLY_UNKNOWN_COMMAND = 1,
    RID_REPLY_MALFORMED = 2,
    RID_REPLY_FORBIDDEN = 3,
    RID_REPLY_OUT_OF_ORDER = 4,
    RID_REPLY_SLOWED = 5, // uint32_t: milliseconds to wait
    RID_REPLY_SENSOR_MISSING = 6,
    RID_REPLY_SENSOR_STUCK = 7,
    RID_REPLY_SENSOR_WRONG = 8,
    RID_REPLY_FLASH_FAULT = 9,
    RID_REPLY_FULL = 10,
    RID_REPLY_NOT_FOUND = 11,
    RID_REPLY_CORRUPT = 12,
} rid_reply;

// The matched finger's name follows. For the owner, the best candidate's does, match or not.
typedef struct {
    uint8_t outcome; // rid_status: 1 match, 2 no match, 3 poor image, 4 no finger
    uint8_t leaf_count;
    uint16_t slot; // of the named finger, or 65535
    // Zero for a controller:
    int32_t score;
    uint32_t work;      // instructions or cycles, from the frame in memory to the decision
    uint8_t leaves[16]; // those visited, if a cluster tree is flashed
} rid_verdict;

#endif
