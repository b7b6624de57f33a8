"""A pytest plugin for rp2040js, which is ten times slower than the part."""

import pytest


def be_patient(monkeypatch):
    monkeypatch.setattr("ridgeid.device.line.SILENCE_SECONDS", 60.0)
    monkeypatch.setattr("ridgeid.device.client.VERDICT_SECONDS", 60.0)


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    be_patient(monkeypatch)
