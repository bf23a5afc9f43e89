import numpy as np
import pytest

from msops.compat.summary_messages import Event
from msops.formats import events

FROM_RELEASE_1_5 = bytes.fromhex("09000000000000f83f10072a0d0a0b0a046c6f73731d0000803e")


def test_an_event_of_a_real_release():
    event = Event.FromString(FROM_RELEASE_1_5)
    assert (event.wall_time, event.step) == (1.5, 7)
    assert [(value.tag, value.scalar_value) for value in event.summary.value] == [("loss", 0.25)]


def test_an_event_of_ours():
    record = events.event(3, [("loss", events.scalar(np.array(0.5))), ("weights", events.histogram(np.ones(4)))])
    event = Event.FromString(record[12:-4])  # without its length and checksums
    loss, weights = event.summary.value
    assert (event.step, loss.tag, loss.scalar_value, weights.tag) == (3, "loss", 0.5, "weights")
    assert loss.HasField("scalar_value") and not weights.HasField("scalar_value")
    with pytest.raises(NotImplementedError, match="only tags and scalars"):
        weights.HasField("histogram")
