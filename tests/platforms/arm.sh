#!/usr/bin/env bash
# Run the tests on aarch64 Linux's Python, under QEMU. The arguments are pytest's.
# It needs Python 3.11, micromamba, uv, and Debian's qemu-user-static, libc6-arm64-cross and libstdc++6-arm64-cross.
. "$(dirname "$0")/common.sh"

python="$work/python/bin/emulated"
if [ ! -e "$python" ]; then
  install_python linux-aarch64 aarch64-manylinux_2_28 lib/python3.11/site-packages
  echo "$work/tree" >"$work/python/lib/python3.11/site-packages/msops.pth"
  # Python takes this script for itself, so the Pythons that tests start are emulated too.
  cat >"$python" <<'END'
#!/bin/sh
exec qemu-aarch64-static -cpu neoverse-n1 -L /usr/aarch64-linux-gnu -0 "$0" "${0%/*}/python3.11" "$@"
END
  chmod +x "$python"
fi
"$python" -m pytest "$@"
