"""Audio transforms against MindSpore 1.10.0's recorded results, and against what they are for."""

from pathlib import Path

import numpy as np
import pytest

import msops.dataset as ds
from msops.dataset import audio

SHAPES = {"wave": (2, 3, 300), "bands": (2, 9, 12), "pairs": (2, 9, 12, 2)}
RECORDED = [line.split("\t") for line in Path(__file__).with_name("recorded.tsv").read_text().splitlines()[1:]]
TIMES = np.arange(16000) / 8000


@pytest.mark.parametrize(("kind", "call", "shape", "total", "norm"), RECORDED, ids=[row[1] for row in RECORDED])
def test_recorded_results(kind, call, shape, total, norm):
    x = np.sin(np.arange(np.prod(SHAPES[kind])) ** 1.5).reshape(SHAPES[kind]).astype("f") * 0.9 + (kind == "bands")
    x.flags.writeable = False
    ds.config.set_seed(3)
    out = eval(call, {name: getattr(audio, name) for name in dir(audio)})(x)
    assert out.shape == tuple(map(int, shape.split("x")))
    found = out.ravel() @ np.cos(np.arange(out.size)), np.linalg.norm(out.astype(float))
    assert found == pytest.approx((float(total), float(norm)), abs=1e-4 * float(norm))


def test_the_pitch_of_a_tone():
    assert np.unique(audio.DetectPitchFrequency(8000)(np.sin(2 * np.pi * 200 * TIMES))).tolist() == [200]


def test_more_rounds_bring_griffin_lim_nearer():
    spectrogram = audio.Spectrogram(64, hop_length=16, power=1)
    wanted = spectrogram(np.sin(2 * np.pi * 900 * TIMES[:800] ** 1.2))
    rebuilt = (audio.GriffinLim(64, rounds, hop_length=16, power=1, rand_init=False)(wanted) for rounds in (1, 50))
    rough, fine = (np.linalg.norm(spectrogram(wave) - wanted) for wave in rebuilt)
    assert fine < rough / 2


def test_vad_cuts_just_before_the_voice():
    voice = sum(np.sin(2 * np.pi * 200 * harmonic * TIMES) for harmonic in range(1, 9)) * (TIMES > 1.3) / 10
    out = audio.Vad(8000)(voice + np.random.default_rng(0).normal(0, 1e-3, len(TIMES)))
    assert 0.7 <= len(out) / 8000 <= 0.9


def test_a_pipeline_with_two_results_survives_serialization():
    data = ds.NumpySlicesDataset({"z": np.array([[[0, 2.0]]])}).map(audio.Magphase(2), "z", ["power", "phase"])
    power, phase = next(ds.deserialize(ds.serialize(data)).create_tuple_iterator(output_numpy=True))
    assert (power.tolist(), phase.tolist()) == ([4], [np.pi / 2])


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (ValueError, lambda: audio.LowpassBiquad(8000, 500, Q=2)),
        (TypeError, lambda: audio.Fade(1.5)),
        (ValueError, lambda: audio.Spectrogram(16, 32)),
        (RuntimeError, lambda: audio.LowpassBiquad(8000, 500)(np.ones(4, int))),
        (RuntimeError, lambda: audio.Angle()(np.ones((2, 3)))),
        (RuntimeError, lambda: audio.TimeMasking(False, 3, 2)(np.ones((4, 4)))),
        (RuntimeError, lambda: audio.MelScale()(np.ones((4, 4)))),
    ],
)
def test_bad_input(error, call):
    with pytest.raises(error):
        call()
