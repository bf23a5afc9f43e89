"""Published collections of sound. A waveform is float32, of shape (1, time)."""

import re
import wave
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np

from ...core.checks import one_of
from ...formats.streams import BadFile, reading
from ..files import as_on_linux, blaming, inside, lines, names_in, tell
from ..kinds import AudioBaseDataset
from ..rows import Row
from ._gtzan import PARTS
from ._published import Listed, ThreeParts, chosen, files_in, folders_in, whole_numbers

__all__ = [
    *("CMUArcticDataset", "GTZANDataset", "LJSpeechDataset", "LibriTTSDataset"),
    *("SpeechCommandsDataset", "TedliumDataset", "YesNoDataset"),
]

_LIBRI_PARTS = (
    *("dev-clean", "dev-other", "test-clean", "test-other"),
    *("train-clean-100", "train-clean-360", "train-other-500"),
)


def _waveform(content: bytes, count: int, dtype: str) -> np.ndarray:
    if len(content) != 2 * count:
        raise ValueError(f"it ends after {len(content) // 2} of {count} samples")
    return np.frombuffer(content, dtype)[None] / np.float32(32767)


def read_wave(path: Path) -> tuple[np.ndarray, int]:
    """The waveform and the sample rate."""
    with reading(path) as file, blaming(path):
        try:
            sound = wave.open(file)  # noqa: SIM115  (it opens nothing, and so has nothing to close)
        except (wave.Error, EOFError, RuntimeError) as error:
            raise ValueError(f"it is not a WAV file of plain PCM samples: {error}") from None
        if sound.getsampwidth() != 2:
            raise ValueError(f"its samples have {8 * sound.getsampwidth()} bits, but must have 16")
        if sound.getnchannels() > 1:
            tell("the channels take turns in one row, as in MindSpore", [path])
        count = sound.getnframes() * sound.getnchannels()
        return _waveform(sound.readframes(sound.getnframes()), count, "=i2"), sound.getframerate()


def _fields(pattern: str, text: str, place: Any, example: str) -> tuple[str, ...]:
    if found := re.fullmatch(pattern, text):
        return found.groups()
    raise BadFile(f"{place} must be like {example}")


class _Recordings(Listed, AudioBaseDataset):
    """An entry is a WAV file, and the values of the columns after the sample rate."""

    rate = 0  # the one that every file must have, if there is one

    def fetch(self, entry: tuple[Any, ...]) -> Row:
        waveform, rate = read_wave(entry[0])
        if self.rate not in (0, rate):
            raise BadFile(f"{entry[0]} has {rate} samples a second, but must have {self.rate}")
        return waveform, np.array(rate, np.uint32 if self.rate else np.int32), *map(np.array, entry[1:])


class CMUArcticDataset(_Recordings):
    """Sentences that one speaker reads."""

    name: str = "aew"
    column_names = ("waveform", "sample_rate", "transcript", "utterance_id")
    rate = 16000

    def load(self) -> list[tuple[Any, ...]]:
        root, entries = self.find(f"cmu_us_{self.name}_arctic"), []
        for place, line in lines(root / "etc/txt.done.data"):
            stem, text = _fields(r'\s*\(\s*(\S+)\s+"(.*)"\s*\)\s*', line, place, '( arctic_a0001 "Words." )')
            entries.append((inside(root, f"wav/{stem}.wav"), text, stem.rpartition("_")[2]))
        return entries


class GTZANDataset(_Recordings):
    """Music in ten genres, a folder for each."""

    usage: ThreeParts = "all"
    column_names = ("waveform", "sample_rate", "label")
    rate = 22050

    def load(self) -> list[tuple[Any, ...]]:
        folders = folders_in(self.dataset_dir)
        genres = [path for path in folders if path.name.lower() in PARTS]
        tell("folders that are not named after a genre are left out", sorted({*folders} - {*genres}))
        entries = [(path, genre.name.lower()) for genre in genres for path in files_in(genre, ".wav")]
        return [(path, genre) for path, genre in entries if self.usage in ("all", PARTS[genre].get(path.stem.lower()))]


class LibriTTSDataset(_Recordings):
    """Sentences from audiobooks. "all" is the parts that are there."""

    usage: Annotated[str, one_of(*_LIBRI_PARTS, "all")] = "all"
    column_names = (
        *("waveform", "sample_rate", "original_text", "normalized_text"),
        *("speaker_id", "chapter_id", "utterance_id"),
    )
    rate = 24000

    def load(self) -> list[tuple[Any, ...]]:
        parts, entries = _LIBRI_PARTS if self.usage == "all" else [self.usage], []
        for part in (path for path in folders_in(self.dataset_dir) if path.name in parts):
            for table in sorted(part.rglob("[!.]*.trans.tsv"), key=lambda path: path.parts):
                for place, line in lines(table):
                    name, speaker, chapter, *texts = _fields(
                        r"((\d{1,9})_(\d{1,9})_\w+)\t(.*?)\t(.*)", line, place, "19_198_0_1, a text and its plain form"
                    )
                    ids = whole_numbers([speaker, chapter], np.uint32)
                    entries.append((inside(part, f"{ids[0]}/{ids[1]}/{name}.wav"), *texts, *ids, name))
        return entries


class LJSpeechDataset(_Recordings):
    """Passages that one speaker reads, as listed in metadata.csv."""

    column_names = ("waveform", "sample_rate", "transcription", "normalized_transcription")

    def load(self) -> list[tuple[Any, ...]]:
        rows = ((place, line) for place, line in lines(self.find("metadata.csv")) if line.strip("|"))
        cells = (_fields(r"([^|]+)\|([^|]*)\|([^|]*)\|*", line, place, "name|text|plain text") for place, line in rows)
        return [(inside(self.dataset_dir, f"wavs/{name.strip()}.wav"), *texts) for name, *texts in cells]


class SpeechCommandsDataset(_Recordings):
    """Single words, a folder for each. The training set is what neither list names."""

    usage: ThreeParts = "all"
    column_names = ("waveform", "sample_rate", "label", "speaker_id", "utterance_number")

    def _listed(self, usage: str) -> set[Path]:
        names = names_in(self.find("testing_list.txt" if usage == "test" else "validation_list.txt"))
        return {inside(self.dataset_dir, name) for name in names}

    def load(self) -> list[tuple[Any, ...]]:
        if self.usage in ("test", "valid"):
            paths = self._listed(self.usage)
        else:
            words = [word for word in folders_in(self.dataset_dir) if word.name != "_background_noise_"]
            paths = {path for word in words for path in files_in(word, ".wav")}
        if self.usage == "train":
            paths -= self._listed("test") | self._listed("valid")
        entries = []
        for path in sorted(paths, key=as_on_linux):
            speaker, number = _fields(r"(.*)_nohash_(\d{1,9})", path.stem, f"the name of {path}", "0a2b_nohash_0.wav")
            entries.append((path, path.parent.name, speaker, np.int32(number)))
        return entries


class YesNoDataset(_Recordings):
    """Eight times yes or no in Hebrew. A file's name spells them in ones and zeros."""

    column_names = ("waveform", "sample_rate", "label")

    def load(self) -> list[tuple[Any, ...]]:
        paths = files_in(self.dataset_dir, ".wav")
        names = (
            _fields("_".join([r"(\d)"] * 8), path.stem, f"the name of {path}", "0_1_1_0_0_0_1_0") for path in paths
        )
        return [(path, whole_numbers(answers, np.int32)) for path, answers in zip(paths, names)]


class TedliumDataset(Listed, AudioBaseDataset):
    """Stretches of talks. A line of a file in stm gives the times of one within a SPHERE file in sph."""

    release: Literal["release1", "release2", "release3"]
    usage: Literal["train", "test", "dev", "all"] = "all"
    extensions: Literal[".sph"] = ".sph"
    column_names = ("waveform", "sample_rate", "transcript", "talk_id", "speaker_id", "identifier")

    def load(self) -> list[tuple[Any, ...]]:
        if self.release == "release3" and self.usage != "all":
            raise ValueError("release3 has no parts, so 'usage' must be 'all'")
        entries = []
        parts = ["data"] if self.release == "release3" else chosen(self.usage, train="train", test="test", dev="dev")
        for part in parts:
            for table in files_in(self.find(f"{part}/stm"), ".stm"):
                for number, (place, line) in enumerate(lines(table)):
                    pattern = r"(\S+) +\S+ +(\S+) +(\d+\.?\d*) +(\d+\.?\d*) +(\S+) ?(.*)"
                    talk, *rest = _fields(pattern, line, place, "talk 1 speaker 0.5 2.5 <o,f0,male> words")
                    entries.append((str(number), talk, part, *rest))
        return sorted(entries)  # MindSpore's order: the first line of every talk, then the second, then the eleventh

    def fetch(self, entry: tuple[str, ...]) -> Row:
        _, talk, part, speaker, start, end, identifier, transcript = entry
        with reading(path := inside(self.dataset_dir, f"{part}/sph/{talk}.sph")) as file, blaming(path):
            head = file.read(1024).decode("latin-1")
            header = dict(re.findall(r"(\w+) +-\w+ +(\S+)", head.partition("end_head")[0]))
            layout = {"sample_coding": "pcm", "sample_n_bytes": "2", "channel_count": "1"}
            if not head.startswith("NIST_1A") or any(header.get(key, usual) != usual for key, usual in layout.items()):
                raise ValueError("it is not a SPHERE file of one channel of plain 16-bit samples")
            rate = int(header["sample_rate"])
            first, last = int(float(start) * rate), int(float(end) * rate)
            file.seek(int(head.split()[1]) + 2 * first)
            order = "<i2" if header.get("sample_byte_format") == "01" else ">i2"
            waveform = _waveform(file.read(2 * max(last - first, 0)), last - first, order)
        return waveform, np.array(rate, np.int32), *map(np.array, (transcript, talk, speaker, identifier))
