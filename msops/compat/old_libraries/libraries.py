"""SciPy, Pillow, PyYAML, IPython and Matplotlib as they were in 2020."""

from __future__ import annotations

import importlib
import inspect
import sys
from collections.abc import Callable
from typing import Any

from .patching import alias, import_on_use, repairs, supply, wrap


@repairs("scipy")
def _scipy(scipy: Any) -> None:
    """It repeated NumPy's namespace."""
    np = sys.modules["numpy"]
    names = "array asarray arange linspace zeros ones dot mean sum exp floor ceil interp pi inf nan float32 float64"
    names += (
        " absolute argmax argmin argsort average concatenate cos diag errstate eye isinf isnan median sin std where"
    )
    supply(scipy, **{name: getattr(np, name) for name in names.split()})
    supply(scipy, **{name: getattr(np.emath, name) for name in ("sqrt", "log", "log2", "log10", "power")})


@repairs("scipy.sparse")
def _sparse(sparse: Any) -> None:
    supply(sparse.spmatrix, A=property(lambda matrix: matrix.toarray()), H=property(lambda matrix: matrix.conj().T))


@repairs("scipy.sparse.linalg")
def _iterative_solvers(linalg: Any) -> None:
    def with_old_tolerance(solve: Any, *args: Any, **named: Any) -> Any:
        if "tol" in named:
            named["rtol"] = named.pop("tol")
        return solve(*args, **named)

    for name in "bicg", "bicgstab", "cg", "cgs", "gmres", "lgmres", "minres", "qmr":
        if "tol" not in inspect.signature(getattr(linalg, name)).parameters:
            wrap(linalg, name, with_old_tolerance)


@repairs("scipy.optimize.linesearch")
def _line_search(linesearch: Any) -> None:
    supply(linesearch, line_search_wolfe2=sys.modules["scipy.optimize"].line_search)


@repairs("scipy.signal")
def _signal(signal: Any) -> None:
    names = "bartlett blackman blackmanharris boxcar cosine gaussian hamming hann kaiser triang tukey"
    supply(signal, hanning=signal.windows.hann, **{name: getattr(signal.windows, name) for name in names.split()})


@repairs("scipy.integrate")
def _integrate(integrate: Any) -> None:
    # Not `simps`: for an even number of points, `simpson` gives another result.
    alias(integrate, trapz="trapezoid", cumtrapz="cumulative_trapezoid")


@repairs("scipy.linalg")
def _linalg(linalg: Any) -> None:
    np = sys.modules["numpy"]
    supply(linalg, tri=np.tri, tril=np.tril, triu=np.triu, kron=np.kron, pinv2=linalg.pinv)


@repairs("PIL")
def _pillow(pillow: Any) -> None:
    alias(pillow, PILLOW_VERSION="__version__")
    import_on_use(pillow, "Image", "ImageColor", "ImageDraw", "ImageEnhance", "ImageFile", "ImageFilter", "ImageOps")


@repairs("PIL.Image")
def _image(module: Any) -> None:
    alias(module, ANTIALIAS="LANCZOS", LINEAR="BILINEAR", CUBIC="BICUBIC")
    supply(module, isImageType=lambda value: isinstance(value, module.Image))


@repairs("PIL.ImageFont")
def _fonts(module: Any) -> None:
    def getsize(font: Any, text: str, *args: Any, **kwargs: Any) -> tuple[int, int]:
        left, _, right, bottom = font.getbbox(text, *args, **kwargs)
        return right - left, bottom  # the height counted the gap above the letters

    for font in module.ImageFont, module.FreeTypeFont, module.TransposedFont:
        supply(font, getsize=getsize)
    supply(module.FreeTypeFont, getoffset=lambda font, text: font.getbbox(text)[:2])


@repairs("PIL.ImageDraw")
def _drawing(module: Any) -> None:
    def textsize(draw: Any, text: str, font: Any = None, spacing: int = 4) -> tuple[int, int]:
        font = font or draw.getfont()
        lines = text.split("\n")
        if len(lines) == 1:
            return font.getsize(text)
        line_height = font.getsize("A")[1] + spacing
        return max(font.getsize(line)[0] for line in lines), len(lines) * line_height - spacing

    supply(module.ImageDraw, textsize=textsize, multiline_textsize=textsize)


@repairs("yaml")
def _yaml(yaml: Any) -> None:
    """The default of PyYAML 5.4 was FullLoader, which calls no function that a file names."""

    def with_default_loader(load: Callable[..., Any], stream: Any, Loader: Any = None) -> Any:
        return load(stream, Loader or yaml.FullLoader)

    wrap(yaml, "load", with_default_loader)
    wrap(yaml, "load_all", with_default_loader)


@repairs("IPython.display")
def _notebook_display(display: Any) -> None:
    def moved(name: str) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> None:
            if sys.modules["IPython"].get_ipython():  # they set up a notebook's figures, and a script has none
                getattr(importlib.import_module("matplotlib_inline.backend_inline"), name)(*args, **kwargs)

        return call

    supply(display, **{name: moved(name) for name in ("set_matplotlib_formats", "set_matplotlib_close")})
    names = "display clear_output update_display set_matplotlib_formats"
    supply(sys.modules["IPython.core.display"], **{name: getattr(display, name) for name in names.split()})


@repairs("matplotlib.pyplot")
def _pyplot(pyplot: Any) -> None:
    if not hasattr(pyplot, "cm"):  # a project's own empty stand-in, which switches plotting off
        return
    supply(pyplot.cm, get_cmap=pyplot.get_cmap)
    styles = pyplot.style.library
    styles.update({name.replace("-v0_8", ""): styles[name] for name in styles if name.startswith("seaborn-v0_8")})
