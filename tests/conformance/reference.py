"""Run Python under a real MindSpore release, on the CPU.

    python tests/conformance/reference.py 1.10.0 script.py
    python tests/conformance/reference.py 1.3.0 -m pytest tests/

The first call for a release installs it into MSOPS_CACHE (default ~/.cache/msops-dev). That takes x86-64 Linux and
the network; releases before 2.0 also take micromamba, gcc and binutils.

Most 1.x releases were published only as `mindspore-gpu`. Those wheels hold the CPU back end too, but do not load
without the CUDA libraries, so each of these gets a stand-in. device_target="GPU" and "Ascend" do not run.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

if not __package__:  # run as a script, from any folder
    sys.path[0] = str(Path(__file__).resolve().parents[2])

from tests.conformance.cache import cached

DISTRIBUTIONS = {
    "0.7.0": "mindspore-gpu",
    "1.0.0": "mindspore",
    "1.1.1": "mindspore-gpu",
    "1.2.1": "mindspore-gpu",
    "1.3.0": "mindspore-gpu",
    "1.5.2": "mindspore-gpu",
    "1.10.0": "mindspore-gpu",
    "2.10.0": "mindspore",
}
NEEDS = ["numpy<2", "pytest", "pytest-timeout", "decorator", "pyyaml", "easydict", "tqdm", "opencv-python-headless<4.9"]
LEGACY_NEEDS = ["protobuf<3.21", "pillow<10", "numpy<1.22"]
LEGACY_TOOLS = ["micromamba", "gcc", "readelf", "nm"]
CUDA_SYMBOLS = {
    "libcudnn": r"cudnn",
    "libcublas": r"cublas",
    "libcusolver": r"cusolver",
    "libcusparse": r"cusparse",
    "libcurand": r"curand",
    "libcufft": r"cufft",
    "libcudart": r"_*cuda[A-Z]",
    "libcuda": r"cu[A-Z]",
}


def run(*command: str | Path, check: bool = True) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    if check and done.returncode:
        sys.exit(f"reference: {command[0]} failed\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def install(release: str, home: Path) -> None:
    print(f"reference: installing MindSpore {release} into {home}", file=sys.stderr)
    pip = [home / "bin/python", "-m", "pip", "install", "-q", f"{DISTRIBUTIONS[release]}=={release}", *NEEDS]
    if release.startswith("2."):
        run(sys.executable, "-m", "venv", home)
        run(*pip)
        return
    if missing := [tool for tool in LEGACY_TOOLS if not shutil.which(tool)]:
        sys.exit(f"reference: installing MindSpore {release} needs {', '.join(missing)} on PATH")
    run("micromamba", "create", "-q", "-y", "-p", home, "-c", "conda-forge", "python=3.7", "openssl=1.1.1", "pip")
    run(*pip, *LEGACY_NEEDS)
    libraries = home / "extra-lib"
    libraries.mkdir()
    for name in "libssl.so.1.1", "libcrypto.so.1.1":
        shutil.copy(home / "lib" / name, libraries)
    stand_in_for_cuda(home / "lib/python3.7/site-packages/mindspore", libraries)


def stand_in_for_cuda(package: Path, libraries: Path) -> None:
    """Build, for each CUDA library that the package names, one whose functions all report that there is no device."""
    needed, undefined = set(), set()
    for binary in package.rglob("*.so*"):
        if "plugin" not in binary.parts:
            needed.update(re.findall(r"NEEDED.*\[(libcu\w+\.so[\d.]*)\]", run("readelf", "-d", binary, check=False)))
            undefined.update(line.split()[-1] for line in run("nm", "-Du", binary, check=False).splitlines())
    for library in needed:
        pattern = CUDA_SYMBOLS.get(library.split(".")[0])
        by_version = defaultdict(set)
        for symbol in undefined:
            name, _, version = symbol.partition("@")
            if pattern and re.match(pattern, name):
                by_version[version or library].add(name)
        build_library(libraries / library, by_version)


def build_library(target: Path, by_version: dict[str, set[str]]) -> None:
    source, versions = target.with_name("stand_in.c"), target.with_name("stand_in.map")
    functions = sorted(set().union(*by_version.values()))
    source.write_text("".join(f"long {name}(void) {{ return 100; }}\n" for name in functions))
    sections = [f"{version} {{ {'; '.join(sorted(names))}; }};\n" for version, names in by_version.items()]
    versions.write_text("".join(sections) or "NONE {};")
    run("gcc", "-shared", "-fPIC", source, f"-Wl,--version-script={versions}", "-o", target)


def installed(release: str) -> Path:
    return cached(f"mindspore-{release}", lambda home: install(release, home))


def environment(home: Path) -> dict[str, str]:
    variables = {"GLOG_v": "3", "PYTHONDONTWRITEBYTECODE": "1", **os.environ}
    variables["LD_LIBRARY_PATH"] = str(home / "extra-lib")
    # Left by an enclosing `msops run`, this folder would make `mindspore` mean msops.
    paths = variables.get("PYTHONPATH", "").split(os.pathsep)
    variables["PYTHONPATH"] = os.pathsep.join(path for path in paths if not path.endswith("msops/compat/startup"))
    return variables


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("release", choices=DISTRIBUTIONS, metavar="RELEASE", help=", ".join(DISTRIBUTIONS))
    parser.add_argument("arguments", nargs="*", metavar="ARGUMENT", help="what you would give to `python`")
    home = installed(parser.parse_args(sys.argv[1:2]).release)
    python = str(home / "bin/python")
    os.execve(python, [python, *sys.argv[2:]], environment(home))


if __name__ == "__main__":
    main()
