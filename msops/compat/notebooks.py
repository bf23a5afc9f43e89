"""Notebooks: choosing the release as cells arrive, and running a whole file as `msops run lesson.ipynb` does."""

from __future__ import annotations

import ast
import os
import sys
from pathlib import Path
from typing import Any

from ..core.namespaces import optional
from ..core.settings import target
from . import switch
from .survey import commands
from .survey.choice import UnclearRelease, Verdict
from .survey.clues import line_of
from .survey.sources import cells_of

_ADVICE = f"`%env {target.VARIABLE}=1.10`, before the first import of mindspore"


class CellWatch(ast.NodeTransformer):
    """Reads each cell before it runs, since the notebook's file may be unknown or not saved yet.

    The release follows the evidence until `mindspore` is imported. After that, a cell that needs another is refused.
    """

    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.found: str | None = None  # the release that came from evidence, and not from the user
        self.context: dict[str, str] = {}  # the earlier cells that tell what names mean
        self.refusal: Exception | None = None

    @classmethod
    def attach(cls, shell: Any) -> None:
        if not any(isinstance(transformer, cls) for transformer in shell.ast_transformers):
            watch, history = cls(shell), shell.history_manager.input_hist_raw
            switch.follow(switch.named_release())
            switch.switch_on()
            shell.ast_transformers.append(watch)
            shell.events.register("pre_run_cell", lambda cell: watch.read(cell.raw_cell, len(history)))
            if history[-1]:  # the cell that loads msops may go on to import
                watch.read(history[-1], len(history) - 1)
        elif switch.named_release():
            switch.follow(switch.named_release())

    def read(self, code: str, number: int) -> None:
        cells = {**self.context, f"In [{number}]": code}
        self.refusal = None
        try:
            if switch.named_release() != self.found:
                switch.follow(switch.named_release())
            elif "mindspore" not in sys.modules:
                self._choose(cells)
            else:
                self._confirm(cells)
        except (RuntimeError, ValueError) as error:
            self.refusal = error
            os.environ.update(switch.environment())  # or else every later cell would be refused
        else:
            is_new = code not in self.context.values()
            self.context = cells if is_new and ("import " in code or "def " in code) else self.context

    def visit(self, node: ast.AST) -> ast.AST:
        """Only a transformer can keep IPython from running a cell."""
        if self.refusal:
            raise optional("IPython.core.error", "notebooks").InputRejected(str(self.refusal))
        return node

    def _choose(self, cells: dict[str, str]) -> None:
        file = self._file()
        programs = [commands.of_code(cells), *([commands.of_script(file)] if file else [])]
        verdict = Verdict(tuple(clue for program in programs[::-1] for clue in program.verdict().clues))
        switch.SWITCH.objection = None
        try:
            verdict.insist(_ADVICE)
        except UnclearRelease as error:
            switch.SWITCH.objection = error  # it waits for the import, so that a cell can name the release first
        else:
            switch.rule_out_before(verdict.fitting[0])
        if verdict.release != self.found:
            self.found = verdict.release
            switch.follow(self.found)
            os.environ.update(switch.environment())
            if verdict.line:
                print(f"msops: {verdict}", file=sys.stderr)

    def _confirm(self, cells: dict[str, str]) -> None:
        verdict = commands.of_code(cells).verdict()
        verdict.insist(_ADVICE)
        line = line_of(target.numbers_of(target.version()))
        if clue := next((clue for clue in verdict.clues if line not in clue.fits), None):
            raise UnclearRelease(
                f"{clue}, but mindspore is already imported as {line}. Start again, with "
                f"`%env {target.VARIABLE}=RELEASE` before the first import"
            )

    def _file(self) -> Path | None:
        """The notebook, where Jupyter or VS Code tells which it is. A kernel starts in its notebook's folder."""
        name = self.shell.user_ns.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", "")
        return next((file for file in (Path(name), Path(Path(name).name)) if file.is_file()), None)


def run(path: str) -> int:
    """Run a notebook's cells in order, in its folder as Jupyter does, up to the first that fails."""
    try:
        cells = cells_of(Path(path))
        shells = optional("IPython.core.interactiveshell", "notebooks")
    except (OSError, ValueError, ModuleNotFoundError) as error:
        print(f"msops run: {path}: {error}", file=sys.stderr)
        return 2

    class Shell(shells.InteractiveShell):  # type: ignore[name-defined]
        def enable_gui(self, gui: str | None = None) -> None:
            """There is no event loop to join."""

        def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
            return None, os.environ["MPLBACKEND"]

        def _showtraceback(self, kind: type, error: BaseException, lines: list[str]) -> None:
            print(self.InteractiveTB.stb2text(lines), file=sys.stderr)

    os.environ["JPY_SESSION_NAME"] = str(Path(path).absolute())  # as Jupyter tells a kernel of its notebook
    os.chdir(Path(path).absolute().parent)
    sys.argv[:] = [Path(path).name, *sys.argv[2:]]
    sys.path[0] = ""
    os.environ.setdefault("MPLBACKEND", "agg")  # a window would hold the run up until someone closed it
    config = optional("traitlets.config", "notebooks").Config(HistoryManager={"enabled": False})
    shell = Shell.instance(config=config, colors="neutral" if sys.stderr.isatty() else "nocolor")
    CellWatch.attach(shell)
    for number, cell in enumerate(cells, 1):
        result = shell.run_cell(cell, store_history=True)
        if isinstance(result.error_in_exec, SystemExit):
            raise result.error_in_exec
        if not result.success:
            print(f"msops run: {path} stopped at its code cell {number}", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    from . import notebooks  # this module under its own name, so that `%load_ext msops` finds the same classes

    sys.exit(notebooks.run(sys.argv[1]))
