"""A bad 0xEF01 packet gets an error, and the next command works."""

import time

from clients.module import (
    ACKNOWLEDGEMENT,
    BAD_PACKET,
    BAD_SLOT,
    CAPTURE,
    COMMAND,
    COMPARE,
    COUNT,
    DELETE,
    DIFFERENT,
    ECHO,
    EMPTY_SLOT,
    EXTRACT,
    INDEX_PAGE,
    LAST_DATA,
    LOAD,
    NO_IMAGE,
    NO_TEMPLATE,
    OK,
    READ_PARAMETERS,
    READY,
    RECEIVE_IMAGE,
    RECEIVE_TEMPLATE,
    SEARCH,
    SEND_TEMPLATE,
    SET_PARAMETER,
    STORE,
    UNSUPPORTED,
    data_packets,
    packet,
    word,
)
from clients.touches import enrolment, probe

GOOD = packet(COMMAND, bytes([COUNT]))


def assert_still_works(module):
    assert module.ask(ECHO) == bytes([READY])


def test_a_bad_packet_gets_one_error(module):
    for bad in [
        GOOD[:-1] + b"\0",  # the checksum
        GOOD[:7] + word(259) + bytes(259),  # too long
        GOOD[:7] + word(0xFFFF),
        GOOD[:7] + word(2) + word(3),  # no payload
        packet(5, b"\0"),  # no such type
        packet(COMMAND, bytes([EXTRACT])),  # a parameter short
        packet(COMMAND, bytes([CAPTURE]) + bytes(255)),
        GOOD[:4],  # half sent
        GOOD[:-1],
    ]:
        module.write(bad)
        assert module.reply() == bytes([BAD_PACKET]), bad.hex()
        assert_still_works(module)


def test_a_failure_is_as_long_as_a_success(module):
    assert module.ask(SEARCH) == bytes([BAD_PACKET]) + bytes(4)
    assert module.ask(COMPARE) == bytes([DIFFERENT]) + bytes(2)
    assert module.ask(0x77) == bytes([UNSUPPORTED])


def test_what_is_not_for_this_module_gets_no_answer(module):
    elsewhere = packet(COMMAND, bytes([COUNT]), address=bytes(4))
    module.write(b"noise\xef\xef\0" + elsewhere + packet(ACKNOWLEDGEMENT, b"\0"))
    module.write(packet(LAST_DATA, b"stray") + elsewhere[:-3])
    assert module.silent(0.5)
    module.write(b"\xef" + GOOD)
    assert module.reply() == bytes(3)


def test_numbers_out_of_range_are_refused(module):
    capacity = module.ask(READ_PARAMETERS)[5:7]
    assert module.code(EXTRACT, 1) == NO_IMAGE
    assert module.code(STORE, 1, word(0)) == NO_TEMPLATE
    module.scan(probe(1))
    assert module.code(STORE, 1, capacity) == BAD_SLOT
    assert module.code(LOAD, 2, capacity) == BAD_SLOT
    assert module.code(LOAD, 2, word(0)) == EMPTY_SLOT
    assert module.code(DELETE, capacity, word(1)) == BAD_SLOT
    assert module.ask(INDEX_PAGE, 255) == bytes(33)
    for buffer in 0, 7:
        assert module.code(EXTRACT, buffer) != OK
        assert module.code(RECEIVE_TEMPLATE, buffer) != OK
    for parameter in (4, 0), (4, 13), (5, 0), (5, 6), (6, 4), (7, 1):
        assert module.code(SET_PARAMETER, *parameter) != OK


def test_a_bad_transfer_leaves_its_buffer_empty(module):
    module.enrol(enrolment(1), 0)
    template = module.download(SEND_TEMPLATE, 1)
    good = data_packets(template)

    def flipped(data, at):
        return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]

    def is_stored(packets):
        assert module.code(RECEIVE_TEMPLATE, 1) == OK
        module.write(b"".join(packets))
        return module.code(STORE, 1, word(1)) == OK

    for bad in [
        good[:-1],
        good[1:],
        good[:1] + good,
        [good[0], flipped(good[1], 20), *good[2:]],
        *(data_packets(flipped(template, at)) for at in (0, 3, 4, 7, 100, len(template) - 1)),
        data_packets(bytes(512)),  # another make's
    ]:
        assert not is_stored(bad)
    assert is_stored(good)

    assert module.code(RECEIVE_IMAGE) == OK
    module.write(b"".join(data_packets(bytes(192 * 96))))
    assert module.code(EXTRACT, 1) == NO_IMAGE

    assert module.code(RECEIVE_TEMPLATE, 1) == OK
    module.write(good[0][:50])
    time.sleep(0.5)
    assert_still_works(module)
