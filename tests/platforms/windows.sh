#!/usr/bin/env bash
# Run the tests on Windows' Python, under Wine. The arguments are pytest's.
# It needs x86-64 Linux with Python 3.11, micromamba, uv, and Debian's wine, wine64 and binutils.
. "$(dirname "$0")/common.sh"

export WINEPREFIX="$work/wine" WINEDEBUG=-all WINEPATH="Z:$work/python/Library/bin"
export WINEDLLOVERRIDES="ucrtbase=n,b" # Microsoft's C library, which came with Python: Wine's lacks complex numbers
python() { wine "$work/python/python.exe" "$@" </dev/null 2>&1 | cat; } # it cannot start on a file that Linux opened

if [ ! -e "$work/python/Scripts/msops.exe" ]; then
  install_python win-64 x86_64-pc-windows-msvc Lib/site-packages # Python 3.12 crashes pytest under Wine
  rm -rf "$work/python/lib"                                      # micromamba's pip, which Wine would take for Lib
  # Wine 8 lacks the function from which Rust, and so safetensors, gets random bytes. An older one does the same.
  echo "EXPORTS ProcessPrng = advapi32.SystemFunction036" >"$work/forward.def"
  ld -m i386pep --shared --entry 0 -o "$work/python/bcryptprimitives.dll" "$work/forward.def"
  wine winecfg -v win10
  python -m pip install --quiet --no-warn-script-location --no-index --no-deps --no-build-isolation --editable .
fi
python -m pytest "$@"
