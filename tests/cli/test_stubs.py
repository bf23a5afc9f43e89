import importlib.machinery

from msops.cli import main


def test_the_stubs_name_our_objects_and_hold_nothing_that_python_imports(tmp_path):
    assert main(["stubs", str(tmp_path)]) == 0
    stub = (tmp_path / "mindspore-stubs/nn/__init__.pyi").read_text()
    assert "from msops.nn import Dense as Dense\n" in stub and "from . import layer as layer\n" in stub
    assert importlib.machinery.PathFinder.find_spec("mindspore", [str(tmp_path)]) is None


def test_a_second_run_replaces_only_its_own_folder(tmp_path, capsys):
    mine = tmp_path / "mindspore-stubs/mine.pyi"
    mine.parent.mkdir()
    mine.touch()
    assert main(["stubs", str(tmp_path)]) == 2 and mine.exists() and "move it away" in capsys.readouterr().err
    mine.unlink()
    mine.parent.rmdir()
    assert [main(["stubs", str(tmp_path)]) for _ in range(2)] == [0, 0]


def test_a_project_that_is_not_there_is_refused(tmp_path, capsys):
    assert main(["stubs", str(tmp_path / "typo")]) == 2 and "is not a folder" in capsys.readouterr().err
