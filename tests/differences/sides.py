"""How a row of the table of differences is tested: one probe, and what it gives on each side."""

import numpy as np
import pytest

from msops.core.settings import context, target

PROBED = set()
_RELEASES = ["0.3", "0.5", "0.6", "0.7", "1.0.0", "1.0.1", *(f"1.{minor}" for minor in range(1, 11))]


def _targets(row):
    """The first and last target of each range in which the row holds, and its neighbours outside."""
    found = []
    for device in target.DEVICES:
        verdicts = [row.holds_for(release, device) for release in _RELEASES]
        edges = {n + side for n in range(len(verdicts) - 1) if verdicts[n] != verdicts[n + 1] for side in (0, 1)}
        found += [(_RELEASES[n], device, verdicts[n]) for n in sorted(edges or {len(verdicts) - 1})]
    return found


def sides(row, *, then, otherwise, on=target.DEVICES):
    """Make a test of a probe. `on` names the devices on which the probe has a meaning."""
    targets = [each for each in _targets(row) if each[1] in on]
    assert {holds for _, _, holds in targets} == {True, False}
    PROBED.add(row)

    def decorate(probe):
        @pytest.mark.parametrize("release, device, holds", targets)
        def test(release, device, holds):
            target.choose_release(release)
            context.set_context(device_target=device)
            found, expected = probe(), then if holds else otherwise
            if hasattr(found, "asnumpy"):
                np.testing.assert_allclose(found.asnumpy(), expected, rtol=1e-5, atol=1e-6)
            else:
                assert found == expected

        return test

    return decorate
