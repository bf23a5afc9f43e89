#!/usr/bin/env bash
# Run the tests on Python 3.10, with each library at its lower bound in setup.cfg. The arguments are pytest's.
# It needs Python 3.10 and uv.
. "$(dirname "$0")/common.sh"

uv venv --quiet --allow-existing --python 3.10 "$work/python"
. "$work/python/bin/activate"
uv pip install --quiet --resolution lowest-direct \
  --editable ".[testing,vision,text,mindrecord,onnxruntime,safetensors,notebooks,mpi]"
uv pip install --quiet mpich pandas pip pyyaml # only the tests need these
uv pip freeze --exclude-editable | xargs
pytest "$@"
