"""A pytest plugin for rp2040js, which works ten times slower than the part, or more."""

import pytest

from ridgeid.device import client, line


def be_patient(monkeypatch):
    for name in "SILENCE_SECONDS", "RESEND_SECONDS", "PROBE_SECONDS":
        monkeypatch.setattr(line, name, 10 * getattr(line, name))
    monkeypatch.setattr(client, "VERDICT_SECONDS", 10 * client.VERDICT_SECONDS)


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    be_patient(monkeypatch)
