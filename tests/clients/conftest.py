import pytest
from clients.module import Module


@pytest.fixture
def managed(emulated):
    """A device whose owner has turned on 0xEF01, and management through it."""
    with emulated.open() as device:
        device.configure({"protocol": "ef01", "ef01-manage": "on"})
    return emulated


@pytest.fixture
def module(managed):
    with Module(managed) as module:
        yield module
