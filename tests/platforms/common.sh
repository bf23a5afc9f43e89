# What the three scripts share. Each keeps its Python in MSOPS_CACHE; delete its folder there to install afresh.
set -euo pipefail

work="${MSOPS_CACHE:-$HOME/.cache/msops-dev}/$(basename "$0" .sh)"

# They run on a copy of the tracked files, since pytest caches bytecode with one system's paths in it.
mkdir -p "$work/tree"
find "$work/tree" -type f ! -name '*.pyc' -delete
cd "$(dirname "$0")/../.."
git ls-files -z | xargs -0 cp --parents --preserve --target-directory "$work/tree"
cd "$work/tree"

# Python 3.11 for conda's platform $1, and in its folder $3 the test extra for uv's platform $2.
install_python() {
  micromamba create --yes --quiet --prefix "$work/python" --platform "$1" --channel conda-forge python=3.11
  uv pip install --quiet --python 3.11 --python-platform "$2" --target "$work/python/$3" \
    --requirements setup.cfg --extra test pip setuptools
}
