// Every byte that a device and its hosts exchange. C includes this file, and Python reads it
// through the binding. docs/protocol.md explains it.
//
// Numbers are little-endian. No struct has hidden padding. Text is UTF-8.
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
    RID_FINGER_ID_BYTES = 16,
    RID_START_BAUD = 115200,
    RID_EF01_BAUD = 57600,
    RID_BAUD_STEP = 9600,        // a resting rate is a multiple of this, up to RID_START_BAUD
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
    RID_KEY_NUMBERS = 10,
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
    RID_COMMAND_SET_BAUD = 18,   // uint32_t, or 0 for the resting rate; none
    RID_COMMAND_SETTLE = 19,     // one byte: 1 for all background work, 0 for indexing; rid_backlog

    RID_COMMAND_WRITE_FRAME = 24, // uint32_t offset, pixels; none
    RID_COMMAND_READ_FRAME = 25,  // uint32_t offset; pixels
    RID_COMMAND_IDENTIFY = 26,    // none; rid_verdict and the name

    RID_COMMAND_ENROL_BEGIN = 32,  // one byte (1 allows a duplicate), the name; none
    RID_COMMAND_ENROL_TOUCH = 33,  // none; rid_feedback, and the name of a duplicate
    RID_COMMAND_ENROL_FINISH = 34, // none; rid_listing and the name

    RID_COMMAND_LIST = 40,      // uint32_t cursor; the next cursor, then rid_listing and name, ...
    RID_COMMAND_CHECK = 41,     // as LIST, but it reads each finger in full
    RID_COMMAND_GET = 42,       // an id; rid_listing, the name, the template
    RID_COMMAND_PUT = 43,       // rid_listing, the name, the template; none
    RID_COMMAND_DELETE = 44,    // ids; none
    RID_COMMAND_DELETIONS = 45, // uint32_t cursor; the next cursor, then ids

    RID_COMMAND_BLOB_BEGIN = 48,  // rid_blob_offset with the size; none
    RID_COMMAND_BLOB_WRITE = 49,  // uint32_t offset, bytes; none
    RID_COMMAND_BLOB_COMMIT = 50, // uint32_t CRC-32; none
    RID_COMMAND_BLOB_READ = 51,   // rid_blob_offset; bytes

    // Boards and sensors: 64 to 79. image.h has the structs of updates.
    RID_COMMAND_CHIP = 64,          // none; rid_chip, also with a refusal
    RID_COMMAND_CAPTURE = 65,       // none; none. It fills the frame, finger or no finger
    RID_COMMAND_IMAGE = 66,         // none; the rid_image_header of the running firmware
    RID_COMMAND_UPDATE_BEGIN = 67,  // rid_update_offer; none
    RID_COMMAND_UPDATE_WRITE = 68,  // uint32_t offset, bytes; none
    RID_COMMAND_UPDATE_FINISH = 69, // none; none, and the device restarts

    // Distinct features: 80 to 87. Their structs are in ridgeid_locate.h
    RID_COMMAND_LOCATE_WRITE = 80, // uint32_t offset, a normalised image and its periods; none
    RID_COMMAND_LOCATE_RUN = 81,   // rid_locate_request; rid_locate_reply
    RID_COMMAND_LOCATE_READ = 82,  // none; the next rid_locate_points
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
    RID_REPLY_EXISTS = 13,
    RID_REPLY_DELETED = 14,
    RID_REPLY_NO_MODEL = 15,
    RID_REPLY_CORE_FAULT = 16,
    RID_REPLY_BAD_UPDATE = 64, // a rid_update_status in one byte
} rid_reply;

typedef struct {
    uint16_t id;       // the sensor chip's own; 0 if it has none
    uint16_t revision; // 1 to 4 for A1 to A4; 0 if it has none
} rid_chip;

// A key of zeros revokes a controller's.
typedef struct {
    uint8_t key_number;
    uint8_t key[RID_KEY_BYTES];
} rid_key_change;

// All zeros is the default.
typedef struct {
    uint32_t baud; // the resting rate; 0 for that of the protocol
    uint16_t sensor_gain;
    uint8_t ef01;        // 1 to answer 0xEF01 packets too
    uint8_t ef01_manage; // 1 to let them enrol, delete and transfer
} rid_config;

typedef struct {
    char board[24], sensor[24]; // padded with zeros
    uint32_t firmware;          // its version
    uint32_t baud;              // in use now
    rid_config config;
    uint32_t model_id;            // 0 if there is no model
    uint32_t tree_size, tree_crc; // 0 if there is no cluster tree
    uint32_t fingers, capacity;
    uint32_t damaged; // fingers seen to fail their checksum
    uint32_t lost;    // records too damaged to say whose they were
    uint32_t bad_blocks, most_erases;
    uint32_t wait_ms;    // before the next live touch is judged
    uint32_t start_work; // instructions or cycles from power-up until it listened
    uint16_t keys;       // a bit for each key number in use
    uint8_t counts_instructions;
    uint8_t erasing; // 1 while something deleted is still in the flash
} rid_info;

typedef struct {
    uint32_t waiting; // fingers yet to be indexed
    uint32_t more;    // 1 if there is more of the work that was asked for
} rid_backlog;

// A name follows, padded with zeros to a multiple of 4 bytes.
typedef struct {
    uint8_t id[RID_FINGER_ID_BYTES];
    uint32_t crc;    // of the template and then the name; PUT ignores it
    uint16_t number; // its 0xEF01 slot. PUT takes the lowest free one for 65535, or if it is in use
    uint8_t name_size;
    uint8_t flags;
} rid_listing;

enum {
    RID_LISTING_ENROLLED_HERE = 1,
    RID_LISTING_DAMAGED = 2,
};

// Cursors start at 0, and the last page gives 0 as the next.

typedef struct {
    uint32_t blob; // 0 the model, 1 the cluster tree
    uint32_t offset;
} rid_blob_offset;

typedef enum {
    RID_ADVICE_KEPT = 0,
    RID_ADVICE_NO_FINGER = 1,
    RID_ADVICE_POOR_IMAGE = 2,
    RID_ADVICE_MOVE = 3,       // it repeats an earlier touch
    RID_ADVICE_NO_OVERLAP = 4, // it does not link up with the earlier ones
    RID_ADVICE_DUPLICATE = 5,  // which ends the enrolment
} rid_advice;

typedef struct {
    uint8_t advice;
    uint8_t touches; // kept so far
    uint8_t room;    // 1 if another would fit
    uint8_t overlap; // percent of this touch that the earlier ones cover
    uint32_t area;   // covered so far, in square millimetres
} rid_feedback;

// The matched finger's name follows. For the owner, the best candidate's does, match or not.
typedef struct {
    uint8_t outcome; // rid_status: 1 match, 2 no match, 3 poor image, 4 no finger
    uint8_t leaf_count;
    uint16_t number; // the named finger's 0xEF01 slot, or 65535
    // Zero for a controller:
    int32_t score;
    uint32_t work;      // instructions or cycles, from the frame in memory to the decision
    uint8_t leaves[16]; // those visited, if a cluster tree is flashed
} rid_verdict;

#endif
