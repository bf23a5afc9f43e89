"""The hooks of `pytest --msops`: a test has the context that its own file asks for, whatever other tests did.

Legacy files call `set_context` as they are imported, and pytest imports them all before it runs any. So what an
import sets is taken back, and put in force again around that file's tests.
"""

from __future__ import annotations

import contextlib
from collections.abc import Generator, Iterator
from typing import Any

import pytest

from ..core.settings import context, target

TABLES = (context.general, context.parallel, context.parameter_server)
SET_ON_IMPORT = pytest.StashKey[list[dict[str, Any]]]()


@contextlib.contextmanager
def _restoring() -> Iterator[list[dict[str, Any]]]:
    before = [dict(table.given) for table in TABLES]
    try:
        yield before
    finally:
        for table, given in zip(TABLES, before):
            table.given = given


def pytest_report_header() -> str:
    return f"mindspore: msops, as release {target.version()}"


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, Any]:
    if not isinstance(collector, pytest.Module):
        return (yield)
    with _restoring() as before:
        report = yield
        changes = [
            {name: value for name, value in table.given.items() if name not in given or given[name] != value}
            for table, given in zip(TABLES, before)
        ]
    collector.stash.setdefault(SET_ON_IMPORT, changes)  # collected again, the file is not imported again
    return report


@pytest.fixture(autouse=True, scope="module")
def _msops_file_context(request: pytest.FixtureRequest) -> Iterator[None]:
    with _restoring():
        for table, changes in zip(TABLES, request.node.stash.get(SET_ON_IMPORT, [])):
            table.given.update(changes)
        yield


@pytest.fixture(autouse=True, scope="class")
def _msops_class_context() -> Iterator[None]:
    with _restoring():
        yield


@pytest.fixture(autouse=True)
def _msops_test_context() -> Iterator[None]:
    with _restoring():
        yield
