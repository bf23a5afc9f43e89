"""Each case is old code, and what it gave under Python 3.7 with the libraries of its day."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from msops.compat.old_libraries import standard

CASES = {
    "np.float, np.int, np.NINF, np.product([2, 3])": "(<class 'float'>, <class 'int'>, -inf, 6)",
    "np.asfarray([1], int).dtype, np.asfarray([1], 'f4').dtype": "(dtype('float64'), dtype('float32'))",
    "np.in1d([[1, 2], [3, 4]], [2, 3]).tolist()": "[False, True, True, False]",
    "np.mat([[2.0]]).I.tolist(), np.trapz([1, 3]), np.alen(5)": "([[0.5]], 2.0, 1)",
    "np.fromstring('ab', np.uint8).tolist(), np.fromstring('1 2', sep=' ').tolist()": "([97, 98], [1.0, 2.0])",
    "np.uint8([97]).tostring(), np.array([1, 5]).ptp(), np.int16([1]).newbyteorder()[0]": "(b'a', 4, 256)",
    "(a := np.zeros((2, 2), int)).itemset(1, 5), a.itemset((1, 0), 6), a.tolist()": "(None, None, [[0, 5], [6, 0]])",
    "float(np.ones(1)), int(np.mat([[2]])), '%.1f' % np.ones((1, 1))": "(1.0, 2, '1.0')",
    "float(np.ones(2))": "TypeError",
    "np.array([[1], [2, 3]]).tolist(), np.array([1], copy=False).shape": "([[1], [2, 3]], (1,))",
    "np.array([[1], [2, 3]], np.float32)": "ValueError",
    "mindspore.Tensor([[1], [2, 3]]) is None": "TypeError",
    "pickle.loads(pickle.dumps(np.array)) is np.array": "True",
    "{'acc': np.float64(0.5)}": "{'acc': 0.5}",
    "scipy.sparse.csr_matrix([[1, 2]]).A.tolist(), scipy.sparse.coo_matrix([[1j]]).H.A[0, 0]": "([[1, 2]], -1j)",
    "scipy.interp(1, [0, 2], [0, 4]), scipy.linalg.triu([[1], [2]]).tolist()": "(2.0, [[1], [0]])",
    "Image.new('L', (4, 4)).resize((2, 1), Image.ANTIALIAS).size, int(Image.CUBIC)": "((2, 1), 3)",
    "(font := ImageFont.load_default_imagefont()).getsize('abc')": "(18, 11)",
    "ImageDraw.Draw(Image.new('L', (1, 1))).textsize('abc\\nd', font)": "(18, 26)",
    "yaml.load('a: !!python/tuple [1]'), list(yaml.load_all('1'))": "({'a': (1,)}, [1])",
    "yaml.load('!!python/object/apply:os.getcwd []')": "ConstructorError",
    "yaml.load('!!python/tuple [1]', yaml.SafeLoader)": "ConstructorError",
    "fractions.gcd(4, -6), inspect.getargspec(lambda a, b=1, **c: 0)[:]": "(-2, (['a', 'b'], None, 'c', (1,)))",
    "random.seed(np.int64(3)), random.sample({1, 2, 3}, 2), random.randint(0.0, 1e2)": "(None, [1, 3], 47)",
    "random.randint(0, 1.5) is None": ("ValueError", "TypeError"),
    "json.loads('[1]', encoding='utf-8'), base64.encodestring(b'a')": "([1], b'YQ==\\n')",
    "[child.tag for child in ElementTree.fromstring('<a><b/></a>').getchildren()]": "['b']",
    "argparse.ArgumentParser().add_argument('--top', help='the best 5%').dest": "'top'",
    "multiprocessing.get_start_method() == 'fork'": str(sys.platform == "linux"),
    "int(distutils.util.strtobool('Yes')), imp.new_module('m').__name__": "(1, 'm')",
    "np.ones(1).astype('Float32').dtype.name, np.dtype('UInt8').name, np.zeros(1, 'Bool')[0]": (
        "('float32', 'uint8', False)"
    ),
    "numpy.lib.shape_base.expand_dims([1], 0).shape, np.lib.arraysetops.in1d([1], [1])[0]": "((1, 1), True)",
    "__import__('numpy.lib.function_base').lib.function_base.average([1, 4], weights=[2, 1])": "2.0",
    "[np.obj2sctype(x).__name__ for x in (np.integer, np.ones(1, 'i2'), 'f2')]": "['integer', 'int16', 'float16']",
    "numpy.core.numeric.Inf, numpy.core.fromnumeric.product([2, 3])": "(inf, 6)",
    "np.asarray([[1], [2, 3]]).shape, np.array([-1, 256], np.uint8).tolist()": "((2,), [255, 0])",
    "np.vstack(map(abs, [-1, 2])).tolist(), np.stack(x for x in [1, 2]).tolist()": "([[1], [2]], [1, 2])",
    "np.reshape([1], newshape=(1, 1)).shape, np.percentile([1, 2], 50, interpolation='lower')": "((1, 1), 1)",
    "np.sctypes['float'][1].__name__, np.cast['int32'](2.5).tolist()": "('float32', 2)",
    "scipy.sqrt(-1), scipy.isinf(1)": "(1j, False)",
    "random.shuffle(items, random=lambda: 0.4), items": "(None, [3, 1, 4, 2])",
    "PIL.ImageOps.__name__, hasattr(PIL, 'Nothing'), logging.handlers.__name__": (
        "('PIL.ImageOps', False, 'logging.handlers')"
    ),
    "table.append({'k': 3, 'v': 0.5}, ignore_index=True).iloc[-1].tolist(), len(table)": "([3.0, 0.5], 3)",
    "table.append([table, table]).index.tolist(), table.k.append(table.k).sum()": "([0, 1, 2, 0, 1, 2, 0, 1, 2], 8)",
    "pd.DataFrame(columns=['v']).append({'v': 0.5}, ignore_index=True).v.dtype": "dtype('float64')",
    "table.append(pd.Series({'k': 1}, name='last')).index[-1]": "'last'",
    "table.append({'k': 3})": "TypeError",
    "table.fillna(method='ffill').v.tolist(), list(table.drop('k', 1)), pd.concat([table] * 2, 1).shape": (
        "([0.5, 0.5, 2.0], ['v'], (3, 4))"
    ),
    "table.groupby('k').apply(lambda rows: rows.k.sum()).tolist(), table.applymap(str).k[0]": "([2, 2], '1')",
    "pd.read_csv(io.StringIO('1  2\\n3 4 5'), delim_whitespace=True, error_bad_lines=False, header=None).shape": (
        "(1, 2)"
    ),
    "(mixed := table.assign(s=['a', None, 'c'], o=table.k.astype(object))).fillna(mixed.mean()).v[1]": "1.25",
    "list(mixed.std().index), mixed.sum(axis=1).tolist()": "(['k', 'v', 'o'], [1.5, 1.0, 4.0])",
    "list(mixed.corr()), mixed.quantile(0.5).to_dict()": "(['k', 'v'], {'k': 1.0, 'v': 1.25})",
    "mixed.mean(numeric_only=False)": "TypeError",
    "list(mixed.groupby('k').sum()), mixed.groupby('k').mean().v.tolist()": "(['v'], [0.5, 2.0])",
    "table[['k']].assign(s=list('abc')).groupby('k').sum().s.tolist()": "['ab', 'c']",
    "table.k.astype('Int64').dtype": "Int64Dtype()",
    "np.save(saved := io.BytesIO(), [[1], [2, 3]]), b'|O' in saved.getvalue()": "(None, True)",
    "display.set_matplotlib_formats('svg')": "None",
    # It changed the table. Where it no longer does, it must not pass in silence.
    "table['v'].fillna(0, inplace=True), table.v.tolist()": ("(None, [0.5, 0.0, 2.0])", "RuntimeError"),
}
PROGRAM = """
import argparse, base64, distutils.util, fractions, imp, inspect, io, json, logging, multiprocessing, pickle
import random, sys
from xml.etree import ElementTree
import mindspore, numpy as np, scipy.linalg, scipy.sparse, yaml
import numpy.core.fromnumeric, numpy.core.numeric, numpy.lib.shape_base, pandas as pd, PIL
from IPython import display
from PIL import Image, ImageDraw, ImageFont

items, table = [1, 2, 3, 4], pd.DataFrame({"k": [1, 1, 2], "v": [0.5, None, 2]})

def outcome(code):
    try:
        return repr(eval(code, globals()))
    except Exception as error:
        return type(error).__name__

print(json.dumps({code: outcome(code) for code in sys.argv[1:]}))
"""
LAUNCHER_VARIABLES = ["DEVICE_ID", "RANK_ID", "RANK_SIZE", "DEVICE_NUM", "ASCEND_DEVICE_ID"]


def run(*arguments, cwd=None, **variables):
    env = {name: value for name, value in os.environ.items() if name not in LAUNCHER_VARIABLES} | variables
    command = [sys.executable, "-m", "msops", "run", *arguments]
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def outcomes():
    return json.loads(run("-c", PROGRAM, *CASES))


@pytest.mark.parametrize("code, expected", CASES.items())
def test_old_code_gives_what_it_gave(outcomes, code, expected):
    assert outcomes[code] in (expected if isinstance(expected, tuple) else [expected])


def test_pictures_get_the_scores_of_scikit_image_0_17():
    pytest.importorskip("skimage")
    program = """
import numpy as np
from skimage import filters, measure, transform
from skimage.metrics import structural_similarity as ssim
a = np.linspace(0, 1, 243).reshape(9, 9, 3)
b = a**2
print(ssim(a[..., 0], b[..., 0]), ssim(a, b, win_size=3, multichannel=True), measure.compare_psnr(a, b, 2))
print(measure.compare_ssim((a * 255).astype("u1"), (b * 255).astype("u1"), 3, multichannel=True))
print(measure.compare_mse(a, b), filters.gaussian(a, 1).std(), *transform.rescale(a, 2, multichannel=True).shape)
"""
    recorded = [0.84605969, 0.70608697, 20.8097215, 0.69252446, 0.03319616, 0.27411286, 18, 18, 3]
    assert [*map(float, run("-c", program).split())] == pytest.approx(recorded)


def test_the_switch_imports_no_library():
    assert run("-c", "import sys; print({'numpy', 'scipy', 'PIL', 'yaml'} & set(sys.modules))") == "set()\n"


def test_launcher_variables_have_defaults_that_yield_to_the_users():
    program = f"import os; print(*map(os.getenv, {LAUNCHER_VARIABLES}))"
    assert run("-c", program) == "0 0 1 1 0\n"
    assert run("-c", program, DEVICE_ID="5", RANK_SIZE="8") == "5 0 8 8 5\n"


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_a_shell_launcher_inherits_the_switch(tmp_path):
    (tmp_path / "train.py").write_text("import os, mindspore; print(mindspore.__version__, os.getenv('DEVICE_ID'))")
    (tmp_path / "run.sh").write_text("export DEVICE_ID=$1\nmkdir job; cp *.py job; cd job\npython train.py &\nwait")
    assert run("--release", "1.1", "--", "bash", "run.sh", "3", cwd=tmp_path) == "1.1.0 3\n"


def test_workers_inherit_the_switch_however_they_start(tmp_path):
    (tmp_path / "job.py").write_text("""
import multiprocessing, mindspore, numpy as np

def work(n):
    return mindspore.__version__, mindspore.Tensor(np.int(n)) + 1

if __name__ == "__main__":
    for method in {"spawn", multiprocessing.get_all_start_methods()[0]}:
        with multiprocessing.get_context(method).Pool(1) as pool:
            print(*pool.apply(work, [2]))
""")
    assert set(run("--release", "1.3", "job.py", cwd=tmp_path).splitlines()) == {"1.3.0 3"}


def test_what_stands_in_for_imp_and_distutils(tmp_path, monkeypatch):
    (tmp_path / "settings.cfg").write_text("rate = 2")
    monkeypatch.setitem(sys.modules, "settings", None)
    assert standard.load_source("settings", str(tmp_path / "settings.cfg")).rate == 2
    assert [standard.strtobool(word) for word in ("OFF", "t")] == [0, 1]
    with pytest.raises(ValueError, match="perhaps"):
        standard.strtobool("perhaps")
    version = standard.LooseVersion("1.10.0")
    assert "1.9" < version <= "1.10.0" and version >= standard.LooseVersion("1.2rc1") and version != "1.1"
