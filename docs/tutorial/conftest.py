"""Hands each check your lesson."""

import re
from pathlib import Path

import pytest

from msops.course.workbook import load


def pytest_configure(config):
    """`-k lesson1` does not mean lessons 10 to 14 as well."""
    config.option.keyword = re.sub(r"\b(lesson\d+)\b", r"\1_", config.option.keyword)


@pytest.fixture
def lesson(request):
    """What the lesson with the test's number defines."""
    return load(Path(__file__).parent, int(re.match(r"test_lesson(\d+)", request.node.name)[1]))
