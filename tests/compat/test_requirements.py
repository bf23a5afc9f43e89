"""What `msops install` plans, against an index that is a table."""

import configparser
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from msops.cli import main
from msops.compat.requirements import Found, Pip, Plan, lines_in, options_among

# Each package's versions, the latest first, with what they need. Those in SOURCES have no wheel.
INDEX = {
    "kit": {"0.2": ["mindspore==1.3.0", "fast==1.0", "plain", "plots; extra == 'draw'"]},
    "outer": {"1.0": ["kit"]},
    "fast": {"2.0": [], "1.0": []},
    "plain": {"2.0": [], "1.0": []},
    "stuck": {"2.0": [], "1.0": ["fast<1"]},
    "plots": {"1.0": []},
}
SOURCES = {("fast", "1.0"), ("plain", "1.0")}


class TablePip:
    error = "no such package"

    def find(self, text, *options):
        wanted = Requirement(text)
        for version, needs in INDEX.get(wanted.name, {}).items():
            if version in wanted.specifier and not (options and (wanted.name, version) in SOURCES):
                assert (wanted.name, version) != ("fast", "1.0"), "this would start a compiler"
                return Found(wanted.name, version, needs, wanted.name == "fast")
        return None

    def can_install(self, texts):
        return all((found := self.find(text)) and self.can_install(found.needs) for text in texts)


def planned(*requirements):
    plan = Plan(TablePip())
    for requirement in requirements:
        plan.add(requirement)
    plan.settle()
    return plan


def test_a_package_that_leads_to_mindspore_is_installed_without_it():
    plan = planned("kit[draw]==0.2")
    assert (list(plan.bare), list(plan.whole)) == (["kit[draw]==0.2"], ["fast", "plain", "plots"])
    assert (plan.replaced, list(plan.loosened)) == (["mindspore==1.3.0"], ["fast==1.0"])
    assert list(planned("outer").bare) == ["outer", "kit"]


def test_only_the_pins_that_cannot_be_met_give_way():
    plan = planned("plain==1.0", "stuck==1.0", "plots=1.0=py37_0", "absent==1", "fast; python_version < '3'")
    assert (list(plan.whole), list(plan.loosened)) == (["plain==1.0", "plots==1.0", "stuck"], ["stuck==1.0"])
    assert list(plan.failed) == ["absent==1"]


def test_pip_is_held_to_all_that_msops_itself_needs(tmp_path):
    setup = configparser.ConfigParser()
    setup.read(Path(__file__).parents[2] / "setup.cfg", "utf-8")
    needs = setup["options"]["install_requires"].strip().splitlines()
    assert set(needs) <= set(Pip([], tmp_path).limits.read_text().splitlines())


def test_what_no_index_should_be_asked_for_is_left_out():
    wheel = "https://example.org/mindspore_gpu-1.2.1-cp37-cp37m-linux_x86_64.whl"
    plan = planned(wheel, "te==0.4", "moxing-framework", "python==3.7", "os", "plain @ file:///gone/conda/work")
    assert (plan.replaced, len(plan.skipped), list(plan.whole)) == ([wheel], 4, ["plain"])


def test_a_local_package_is_not_looked_for_in_the_index(tmp_path):
    (folder := tmp_path / "my packages").mkdir()
    assert list(planned(text := f"plain @ {folder.as_uri()}").whole) == [str(Requirement(text))]
    assert options_among([f'-f "{folder}"']) == (["-f", str(folder)], [])


@pytest.mark.parametrize("name", ["environment.yml", "requirements.txt"])
def test_a_conda_environment_gives_its_list_for_pip_and_its_well_known_packages(tmp_path, name):
    own = [
        "libgomp=11.2.0=h1_1",
        "python=3.7",
        "conda-forge::tqdm>=4",
        "pip:\r\n    - kit==0.2\r\n    - 'plain'",
        "pandas",
    ]
    items = "".join(f"  - {item}\r\n" for item in own)
    (tmp_path / name).write_text(f"name: old\r\nchannels:\r\n- six\r\ndependencies:\r\n{items}prefix: /old", newline="")
    assert list(lines_in(tmp_path / name)) == ["tqdm>=4", "kit==0.2", "plain", "pandas"]


def test_a_list_is_read_with_those_that_it_includes(tmp_path):
    (tmp_path / "a.txt").write_bytes("-f wheels\r\nkit \\\r\n >=0.1  # why\r\n\r\n-r b.txt\r\n".encode("utf-16"))
    (tmp_path / "b.txt").write_text("-r a.txt\n-e .")
    assert options_among(lines_in(tmp_path / "a.txt")) == (["-f", "wheels"], ["kit   >=0.1", str(tmp_path)])
    with pytest.raises(ValueError, match="--hash"):
        options_among(["kit==0.2 --hash=sha256:00"])


def test_the_command_says_what_it_did_with_each_pin(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("msops.cli.install.Pip", lambda *_: TablePip())
    assert main(["install", str(tmp_path)]) == 2
    (tmp_path / "requirements.txt").write_text("mindspore==1.2.1\nfast==1.0\n")
    assert main(["install", "--dry-run", str(tmp_path)]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "msops stands in for mindspore==1.2.1",
        "Too old to keep: fast==1.0; a later fast takes its place",
        "Would install: fast",
    ]
