import pytest

from tests.train.conftest import warned  # noqa: F401


@pytest.fixture
def write(tmp_path):
    """Writes files into a folder with an awkward name, and returns the folder."""

    def writing(files):
        for name, content in files.items():
            path = tmp_path / "my dätä [1]" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "my dätä [1]"

    return writing
