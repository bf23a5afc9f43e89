"""`mindspore.log`: a logger whose level comes from GLOG_v, from 0 (debug) to 4 (critical)."""

from __future__ import annotations

import logging
import os

__all__ = ["critical", "debug", "error", "exception", "get_level", "get_log_config", "info", "warning"]

_logger = logging.getLogger("msops")
_handler = logging.StreamHandler()
_handler.setFormatter(logging.Formatter("[%(levelname)s] %(message)s"))
_logger.addHandler(_handler)
_logger.propagate = False

debug, info, warning = _logger.debug, _logger.info, _logger.warning
error, critical, exception = _logger.error, _logger.critical, _logger.exception


def get_level() -> str:
    """The least level that is shown, from "0" (debug) to "4" (critical)."""
    return str(_logger.level // 10 - 1)


def get_log_config() -> dict[str, str]:
    """The logger's settings, under the names of their environment variables."""
    return {"GLOG_v": get_level(), "GLOG_logtostderr": "1"}


_level = os.environ.get("GLOG_v", "")  # noqa: SIM112
_logger.setLevel(10 * (int(_level) + 1) if _level.isdigit() else logging.WARNING)
