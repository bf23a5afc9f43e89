"""Installing what an old project asks for, with msops in place of its `mindspore`. pip does the resolving."""

from __future__ import annotations

import importlib.metadata
import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename

from .survey.packages import HUAWEI, KNOWN
from .survey.pins import DISTRIBUTION, lines_of

# What msops itself needs, as in setup.cfg. A project's pin must not take one of these back.
_OURS = (
    *("cloudpickle>=3", "numpy>=1.26", 'numpy>=2; sys_platform == "win32"'),
    *("packaging>=22", "scipy>=1.11", "threadpoolctl>=3.5"),
)
_NO_MINDSPORE = "mindspore<0", "mindspore-gpu<0", "mindspore-ascend<0"
_MISNAMED = "cv2", "PIL", "skimage", "sklearn", "yaml"  # modules that lists name in place of their packages
_SOURCES = re.compile(r"(-i|-f|--(extra-)?index-url|--find-links|--trusted-host|--no-index|--pre)\b.*")
_INCLUDE = re.compile(r"(?:-r\s*|--requirement[\s=]+)(.+)")


class Found(NamedTuple):
    """What pip would take for a requirement."""

    name: str
    version: str
    needs: list[str]
    is_compiled: bool


class Pip:
    """The pip of this Python. `error` is what it last complained of."""

    def __init__(self, options: list[str], scratch: Path) -> None:
        self.command = [sys.executable, "-m", "pip", "install", "--disable-pip-version-check", *options]
        self.limits, self.error = scratch / "constraints.txt", ""
        self.limits.write_text("\n".join(_OURS + _NO_MINDSPORE))

    def find(self, requirement: str, *options: str) -> Found | None:
        if (report := self._plan(["--no-deps", "--ignore-installed", *options, requirement])) is None:
            return None
        about, file = report[0]["metadata"], report[0]["download_info"]["url"]
        is_compiled = file.endswith(".whl") and not file.endswith("-any.whl")
        return Found(about["name"], about["version"], about.get("requires_dist", []), is_compiled)

    def can_install(self, requirements: Iterable[str]) -> bool:
        return self._plan(list(requirements)) is not None

    def install(self, *arguments: str) -> bool:
        return subprocess.call([*self.command, "--quiet", "--prefer-binary", "-c", str(self.limits), *arguments]) == 0

    def _plan(self, arguments: list[str]) -> list[dict[str, Any]] | None:
        options = "--dry-run", "--quiet", "--prefer-binary", "--report", "-", "-c", str(self.limits)
        variables = os.environ | {"PYTHONIOENCODING": "utf-8"}
        done = subprocess.run([*self.command, *options, *arguments], capture_output=True, env=variables)
        if done.returncode:
            self.error = "".join(done.stderr.decode(errors="replace").strip().splitlines()[-1:])
        return None if done.returncode else json.loads(done.stdout)["install"]


class Plan:
    """Sorts requirements into those that pip may follow, and those that lead to `mindspore` or to a dead pin."""

    def __init__(self, pip: Pip) -> None:
        self.pip = pip
        self.whole: dict[str, Found] = {}  # to install with what they need
        self.bare: dict[str, Found] = {}  # to install alone, as their needs are planned here
        self.replaced: list[str] = []
        self.loosened: dict[str, str] = {}  # each pin that was too old, and its package
        self.skipped: dict[str, str] = {}
        self.failed: dict[str, str] = {}
        self._seen: set[str] = set()

    def add(self, text: str, extras: Iterable[str] = ()) -> None:
        """Take a requirement, a path or a URL. `extras` are those that were asked of the package that needs it."""
        wanted = _parsed(text)
        if wanted:
            if wanted.marker and not any(wanted.marker.evaluate({"extra": extra}) for extra in ("", *extras)):
                return
            wanted.marker = None
            text = str(wanted)
        if text in self._seen:
            return
        self._seen.add(text)
        name = wanted.name if wanted else _name_in(text)
        if re.fullmatch(DISTRIBUTION, name, re.I):
            self.replaced.append(text)
        elif HUAWEI.fullmatch(name) or name.startswith("moxing"):
            self.skipped[text] = "it came with Huawei's platforms"
        elif name.lower() in ("python", "msops") or name in sys.stdlib_module_names:
            self.skipped[text] = "it is here already, and no package to install"
        else:
            self._look_up(text, wanted)

    def _look_up(self, text: str, wanted: Requirement | None) -> None:
        if not wanted or wanted.url:
            found = self.pip.find(text)
        elif not (found := _installed(wanted) or self.pip.find(text, "--only-binary", ":all:")):
            # An old source of something compiled would not build, and takes minutes to fail.
            latest = self.pip.find(wanted.name, "--only-binary", ":all:") if wanted.specifier else None
            found = None if latest and latest.is_compiled else self.pip.find(text)
            if not found and wanted.specifier and (latest or self.pip.find(wanted.name)):
                return self.loosen(text)
        if not found:
            self.failed[text] = self.pip.error
            return
        self.whole[text] = found
        if any(re.match(rf"{DISTRIBUTION}(?![\w.-])", need, re.I) for need in found.needs):
            self._unwrap(text)

    def loosen(self, text: str) -> None:
        wanted = Requirement(text)
        self.whole.pop(text, None)
        self.loosened[text] = wanted.name
        self.add(wanted.name + f"[{','.join(sorted(wanted.extras))}]" * bool(wanted.extras))

    def _unwrap(self, text: str) -> None:
        self.bare[text] = self.whole.pop(text)
        for need in self.bare[text].needs:
            self.add(need, getattr(_parsed(text), "extras", ()))

    def settle(self) -> None:
        """Give way, one requirement at a time, until pip can meet all the rest together."""
        while self.whole and not self.pip.can_install(self.whole):
            texts, fitting = sorted(self.whole, key=is_pin), 0
            failing = len(texts)
            while failing - fitting > 1:
                middle = (fitting + failing) // 2
                fitting, failing = (middle, failing) if self.pip.can_install(texts[:middle]) else (fitting, middle)
            (self.loosen if is_pin(texts[fitting]) else self._unwrap)(texts[fitting])


def is_pin(text: str) -> bool:
    """Whether a requirement holds its package back."""
    wanted = _parsed(text)
    return bool(wanted and any(clause.operator not in (">=", ">", "!=") for clause in wanted.specifier))


def lines_in(file: Path, seen: tuple[Path, ...] = ()) -> Iterator[str]:
    """The lines of a list of requirements, with those of the lists that it includes."""
    if not file.is_file():
        raise FileNotFoundError(f"no such list of requirements: {file}")
    lines = re.sub(r"\\\n", " ", "\n".join(lines_of(file))).splitlines() if file.resolve() not in seen else []
    for line in _in_environment(lines) if "dependencies:" in map(str.strip, lines) else lines:
        if included := _INCLUDE.fullmatch(line := line.strip()):
            yield from lines_in(file.parent / included[1], (*seen, file.resolve()))
        elif line:
            line = re.sub(r"^(-e|--editable)[\s=]+", "", line)
            is_path = line.startswith(".") or line.endswith(".whl") and (file.parent / line).exists()
            yield str((file.parent / line).resolve()) if is_path else line


def _in_environment(lines: list[str]) -> Iterator[str]:
    """Of conda's environment file, the list for pip, and those of its own packages that pip knows by that name."""
    known, section, pip_depth = {*map(canonicalize_name, KNOWN.values())} - {"setuptools"}, "", None
    for line in filter(str.strip, lines):
        depth, item = len(line) - len(line.lstrip()), line.strip().removeprefix("- ").strip(" '\"")
        if not line.lstrip().startswith("-"):
            section, pip_depth = item, None
        elif section != "dependencies:":
            continue
        elif pip_depth is not None and depth > pip_depth:
            yield item
        else:
            pip_depth, item = depth if item == "pip:" else None, item.rpartition("::")[2]
            name = canonicalize_name(re.split(r"[\s=<>!~]", item)[0])
            if name in known or re.fullmatch(DISTRIBUTION, name):
                yield item


def options_among(lines: Iterable[str]) -> tuple[list[str], list[str]]:
    """The options that say where packages come from, and the requirements."""
    options, requirements = [], []
    for line in lines:
        if _SOURCES.fullmatch(line):
            options += shlex.split(line.replace("\\", "\\\\") if os.sep == "\\" else line)  # there it escapes nothing
        elif line.startswith("-") or " --" in line:
            raise ValueError(f"cannot follow the option in {line!r}; leave it out, in a copy of the list")
        else:
            requirements.append(line)
    return options, requirements


def _parsed(text: str) -> Requirement | None:
    """None for a path or a URL."""
    try:
        wanted = Requirement(re.sub(r"^([\w.-]+)=([\w.]+)(=\w+)?$", r"\1==\2", text))  # or as conda writes it
    except InvalidRequirement:
        return None
    if wanted.url and wanted.url.startswith("file://") and not os.path.exists(url2pathname(urlsplit(wanted.url).path)):
        wanted.url = None  # `pip freeze` names the folder in which conda built it
    wanted.name = KNOWN[wanted.name] if wanted.name in _MISNAMED else wanted.name
    return None if text.endswith((".whl", ".tar.gz", ".zip")) and "@" not in text else wanted


def _name_in(url: str) -> str:
    file = re.split(r"[/\\]", url.rstrip("/"))[-1]
    try:
        return parse_wheel_filename(file.partition("#")[0])[0]
    except ValueError:
        return re.sub(r".*#egg=|\.git\b.*", "", file)


def _installed(wanted: Requirement) -> Found | None:
    try:
        present = importlib.metadata.distribution(canonicalize_name(wanted.name))
    except importlib.metadata.PackageNotFoundError:
        return None
    fits = wanted.specifier.contains(present.version, prereleases=True)
    return Found(wanted.name, present.version, present.requires or [], False) if fits else None
