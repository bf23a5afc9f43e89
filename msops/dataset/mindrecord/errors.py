"""The statuses and errors of `mindspore.mindrecord`."""

import enum
import os
from pathlib import Path
from typing import Any


class MSRStatus(enum.Enum):
    SUCCESS, FAILED = 0, 1


SUCCESS, FAILED = MSRStatus.SUCCESS, MSRStatus.FAILED


class MindRecordException(RuntimeError):
    """Early releases raised its subclasses where later ones raised RuntimeError, so it is both."""


class ParamValueError(MindRecordException):
    """An argument is out of range."""


class ParamTypeError(MindRecordException):
    """An argument is of the wrong type."""


class MRMOpenError(MindRecordException):
    """A file cannot be opened."""


class MRMInvalidSchemaError(MindRecordException):
    """A schema is not valid."""


class MRMDefineIndexError(MindRecordException):
    """A field cannot be indexed."""


class MRMDefineCategoryError(MindRecordException):
    """A field cannot be a category."""


class MRMFetchDataError(MindRecordException):
    """There is no such category or page."""


class MRMWriteDatasetError(MindRecordException):
    """Rows cannot be written."""


# MindSpore had an error for each step of its C++ code. Old `except` clauses get the one that msops raises instead.
ParamMissError = MRMInvalidHeaderSizeError = MRMInvalidPageSizeError = ParamValueError
MRMOpenForAppendError = MRMLaunchError = MRMInitSegmentError = MRMCloseError = MRMFinishError = MRMOpenError
MRMAddSchemaError = MRMBuildSchemaError = MRMUnsupportedSchemaError = MRMDefineBlobError = MRMInvalidSchemaError
MRMGetMetaError = MRMSetHeaderError = MRMInvalidSchemaError
MRMAddIndexError = MRMGenerateIndexError = MRMIndexGeneratorError = MRMDefineIndexError
MRMFetchCandidateFieldsError = MRMReadCategoryInfoError = MRMDefineCategoryError
MRMCommitError = MRMValidateDataError = MRMWriteDatasetError


def file_path(path: Any) -> str:
    """An absolute path, so that a later `chdir` changes nothing."""
    if not isinstance(path, (str, os.PathLike)) or not os.path.basename(path):
        raise ParamValueError(f"a file's name is needed, but got {path!r}")
    return str(Path(path).absolute())


def int_within(name: str, value: Any, least: int, most: int = 2**63) -> int:
    if not isinstance(value, int) or not least <= value <= most:
        raise ParamValueError(f"'{name}' must be an int from {least} to {most}, but got {value!r}")
    return value


__all__ = ["FAILED", "SUCCESS", *(name for name in dir() if name.startswith(("MRM", "Param")))]
