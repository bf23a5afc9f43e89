"""The program behind a command line: a script, a notebook, a module, a shell launcher or a tool such as pytest."""

from __future__ import annotations

import itertools
import os
import re
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from pathlib import Path

from .choice import Program
from .pins import lines_of
from .project import CODE, MOST_ENTRIES, Disk, is_test
from .sources import Source


def of_script(path: Path) -> Program:
    """A file that Python runs, or a folder with a `__main__.py`."""
    disk, path = Disk(Path.cwd()), path.resolve()
    script = path / "__main__.py" if path.is_dir() else path
    # Reading a pipe, as in `msops run <(...)`, would leave nothing for Python.
    return Program(disk, script.parent, [disk.source(script)]) if script.is_file() else Program(disk, disk.base)


def of_code(pieces: dict[str, str]) -> Program:
    """Code that is in no file, by its label. The files around it are no concern of its own, unless it imports them."""
    disk = Disk(Path.cwd())
    return Program(disk, disk.base, [Source(disk.base / "-", "-", pieces)])


def of_module(name: str, arguments: Sequence[str]) -> Program:
    """What follows `python -m`: a module of the project's, or else a tool."""
    path = Path(*name.split("."))
    found = [file for file in (Path(f"{path}.py"), path / "__main__.py") if os.path.isfile(file)]
    return of_script(found[0]) if found else of_tool([name, *arguments])


def of_this_process() -> Program:
    """The script that is running or, if that is an installed tool, what the tool was told to run."""
    main = Path(getattr(sys.modules.get("__main__"), "__file__", None) or "")
    if not main.name:
        return of_tool([])
    is_installed = any(main.is_relative_to(sysconfig.get_path(kind)) for kind in ("stdlib", "scripts"))
    if is_installed or {"site-packages", "dist-packages"} & set(main.parts):
        return of_tool([main.parent.name if main.stem == "__main__" else main.stem, *sys.argv[1:]])
    return of_script(main)


def of_tool(words: Sequence[str]) -> Program:
    """Any other command. Its program is the code that it names, itself or in its shell scripts."""
    disk = Disk(Path.cwd())
    is_testing = any(re.fullmatch(r"py\.?test|unittest", Path(word).stem) for word in words)
    files = list(dict.fromkeys(_named(words, [disk.base], set())))
    if is_testing:
        places = [Path(word.partition("::")[0]).resolve() for word in words[1:] if word and word[0] != "-"]
        places = [place for place in places if os.path.isdir(place) or place in files] or [disk.base]
        below = (file for place in places for file in ([place] if place in files else disk.code_under(place, True)))
        tests = [file for file in itertools.islice(below, MOST_ENTRIES) if file.suffix == ".py" and is_test(file)]
        return Program(disk, places[0].parent if places[0] in files else places[0], tests=map(disk.source, tests))
    for flag, module in itertools.pairwise(words):
        if flag == "-m":
            files += filter(os.path.isfile, [disk.base.joinpath(*module.split(".")).with_suffix(".py")])
    scripts = [file for file in files if file.suffix in CODE]
    return Program(disk, (scripts or files or [disk.base / "-"])[0].parent, map(disk.source, scripts))


def _named(words: Sequence[str], folders: list[Path], seen: set[Path]) -> Iterator[Path]:
    """The files of code among some words. A launcher's paths hang on variables, so only their plain ends are used."""
    for word in words:
        for name in [word] if os.path.isfile(word) else re.findall(r"(?<![\w$*{-])\w[\w./-]*\.(?:py|sh|ipynb)\b", word):
            path = next((file.resolve() for folder in folders if os.path.isfile(file := folder / name)), None)
            if path and path.suffix in (*CODE, ".sh") and path not in seen:
                seen.add(path)
                yield path
                if path.suffix == ".sh":
                    lines = [line for line in lines_of(path) if not re.match(r"\s*(cp|echo|mv|rm|ln)\b", line)]
                    yield from _named(lines, [path.parent, path.parent.parent, *folders], seen)
