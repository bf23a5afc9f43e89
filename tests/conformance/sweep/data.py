"""Stand-ins for the files that a script reads before it builds its network."""

from pathlib import Path


def write_data(name: str, folder: Path) -> None:
    (folder / "seeded.ckpt").touch()
