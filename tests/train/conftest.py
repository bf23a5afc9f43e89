import pytest

from msops.core import log


@pytest.fixture
def warned(monkeypatch):
    """The warnings that were logged."""
    messages = []
    monkeypatch.setattr(log, "warning", messages.append)
    return messages
