"""`pytest --msops` runs a legacy test suite unchanged. pytest always loads this module, so it imports little."""

from __future__ import annotations

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("msops")
    group.addoption("--msops", action="store_true", help="make `import mindspore` give msops")
    group.addoption("--msops-release", metavar="RELEASE", help="the same, and behave as this release where they differ")


def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """This comes before any conftest.py, which may import mindspore."""
    options = early_config.known_args_namespace
    if options.msops or options.msops_release is not None:
        from ..compat.survey import commands
        from ..compat.switch import install_for
        from . import isolation

        try:
            words = ["pytest", *options.file_or_dir]
            install_for(lambda: commands.of_tool(words), options.msops_release, "--msops-release 1.10")
        except (ValueError, RuntimeError) as error:
            raise pytest.UsageError(f"--msops: {error}") from None
        early_config.pluginmanager.register(isolation)
