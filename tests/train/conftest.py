import pytest

from msops.core.settings import log


@pytest.fixture
def warned(monkeypatch):
    """The warnings that were logged."""
    messages = []
    monkeypatch.setattr(log, "warning", messages.append)
    return messages
