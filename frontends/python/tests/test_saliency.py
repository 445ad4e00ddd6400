import csv
import warnings
from pathlib import Path

import mindseye
import numpy as np
import pytest
from PIL import Image, ImageDraw

BACKENDS = ["cpu", "gpu"]


def display(random, feature):
    """Two frames of 25 things, and the place of the odd one."""
    centres = (np.indices((5, 5)).reshape(2, -1).T + 0.5) * 48 + 8 + random.uniform(-3, 3, (25, 2))
    odd = random.integers(25)
    frames = []
    for step in (0, 8):
        picture = Image.new("RGB", (256, 256), (128, 128, 128))
        for index, centre in enumerate(centres):
            kind = feature if index == odd else None
            color = {"colour": (220, 40, 40), "brightness": (250, 250, 250)}.get(kind, (20, 60, 20))
            half = np.array([11, 11] if kind == "tilt" else [0, 16])
            centre = centre + step * (kind == "motion")
            ImageDraw.Draw(picture).line([*(centre - half), *(centre + half)], color, 7)
        frames.append(picture)
    return np.stack(frames), centres[odd]


@pytest.mark.parametrize("feature", ["colour", "brightness", "motion", "tilt"])
def test_the_learned_model_finds_the_odd_one(feature):
    random = np.random.default_rng(1)
    found = 0
    for _ in range(30):
        frames, odd = display(random, feature)
        values = mindseye.saliency(frames, model="learned", sequence=True)[1]
        found += np.abs(np.unravel_index(values.argmax(), values.shape)[::-1] - odd).max() < 24
    assert found >= 28


def plain_network(picture):
    """The model as docs/saliency.md gives it, from its file."""
    weights = np.fromfile(Path(__file__).parents[3] / "perception/learned/weights.bin", "<f2").astype(float)
    cells = np.dstack([picture / 255, mindseye.saliency(picture)]) * 4 - 2
    tensors = [cells.reshape(32, 2, 32, 2, 4).transpose(0, 2, 4, 1, 3).reshape(32, 32, 16)]
    for number, outputs in enumerate([32, 32, 32, 48, 48, 32, 32, 32, 16]):
        source, reach, stride = tensors[3 if number == 6 else -1], 1 + (number == 5), 1 + (number in (1, 3))
        own, weights = np.split(weights, [outputs * (1 + 9 * source.shape[2])])
        own = np.hstack(own.reshape(outputs // 16, -1, 16))
        padded = np.pad(source, [(reach, reach), (reach, reach), (0, 0)])
        taps = [padded[y * reach :, x * reach :][: len(source) : stride, : len(source) : stride] for y, x in np.ndindex(3, 3)]
        sums = np.dstack(taps) @ own[1:] + own[0] + (tensors[6].repeat(2, 0).repeat(2, 1) if number == 6 else 0)
        tensors.append(sums.clip(min=0))
    response = np.exp(sums.clip(-10, 5)).reshape(16, 16, 4, 4).transpose(0, 2, 1, 3).reshape(64, 64)

    def windows(values, side):
        return np.lib.stride_tricks.sliding_window_view(np.pad(values, side // 2, "edge"), (side, side))

    tent = np.array([1, 2, 3, 4, 3, 2, 1]) / 16
    smooth = windows(windows(response, 3).max((2, 3)), 7) @ tent @ tent
    return smooth**2 / (smooth**2 + 12**2)


@pytest.mark.parametrize("backend", BACKENDS)
def test_pictures_and_eyes_get_what_plain_numpy_gets_from_the_weights(backend):
    world = mindseye.World()
    world.add("plane", position=[0, -1, 0], scenery=True)
    world.add("sphere", radius=0.5, position=[[1, 0, -4], [-3, 0, -9]], color=[[230, 30, 30], [190, 190, 190]])
    eyes = mindseye.Eyes(world, model="learned", backend=backend)
    looks = eyes.look([[0, 0, 0]] * 2, [[0, 0, 0, 1], [0, 1, 0, 0]], outputs=["color", "saliency", "sightings"], targets=[2])
    picture = looks.color[0, 0]
    for got in (looks.saliency[0, 0], mindseye.saliency(picture, model="learned", backend=backend)):
        np.testing.assert_allclose(got, plain_network(picture), atol=2e-3)
    assert looks.sighting_ids[0, 0, 0] == 2 and not looks.mask[0, 1].any() and looks.targets[0, 0, 0, 2] > 0.2
    assert mindseye.saliency(np.full((9, 9, 3), 0.5), model="learned", backend=backend).max() < 0.02
    with pytest.raises(ValueError, match="the `learned` model needs 64"):
        mindseye.Eyes(world, model="learned", cells=32)


@pytest.fixture
def study(tmp_path):
    """Each picture's map is 1 on the half that people look at."""
    halves = {"Left": np.repeat([[1, 0]], 20, 1).repeat(30, 0), "right": np.repeat([[0, 1]], 20, 1).repeat(30, 0)}
    rows = "viewer,image,x,y\n1,left.JPG,5,5\n2,left.JPG,6,5\n1,C:\\study\\right.png,30,9\n2,right,31,9\n"
    (tmp_path / "gaze.csv").write_text(rows)
    return halves, tmp_path / "gaze.csv"


def test_maps_score_the_same_however_they_are_stored(study, tmp_path):
    halves, gaze = study
    ways = {
        "f8": lambda path, values: np.save(path, 3.0 * values),
        "f2": lambda path, values: np.save(path, values.astype(np.float16)[None, ..., None]),
        "fortran": lambda path, values: np.save(path, np.asfortranarray(values.astype(">f4"))),
        "bool": lambda path, values: np.save(path, values > 0),
        "png": lambda path, values: Image.fromarray(np.uint8(255 * values)).save(f"{path}.png"),
    }
    for way, save in ways.items():
        (tmp_path / way).mkdir()
        for name, values in halves.items():
            save(tmp_path / way / name, values)
    scores = mindseye.score([halves, *(tmp_path / way for way in ways)], gaze, out=tmp_path / "out")
    assert [scores[key] for key in ("auc", "shuffled_auc", "nss")] == [0.75, 1, 1]
    assert scores["information_gain"] - scores["baselines"]["uniform"]["information_gain"] == pytest.approx(1)
    assert all(scores["models"][way]["kl"] == pytest.approx(scores["kl"]) for way in ways)
    assert scores["baselines"]["other_viewers"]["auc"] > 0.99
    with (tmp_path / "out/scores.csv").open() as table:
        assert len(list(csv.DictReader(table))) == 2 * (6 + 3)


def test_what_cannot_be_scored_is_counted_and_named(study):
    halves, gaze = study
    gaze.write_text(gaze.read_text() + "1,right,,\n1,right,NaN,3\n1,right,-4,3\n1,other,1,1\n")
    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always")
        scores = mindseye.score({**halves, "unseen": halves["right"]}, gaze)
    counts = {"pictures_without_fixations": 1, "pictures_without_maps": 1, "points_off_the_picture": 1, "blinks": 2}
    assert (scores["left_out"], scores["auc"], len(notes)) == (counts, 0.75, 4)
    with pytest.raises(ValueError, match=r"right\.npy: has NaN in row 0 and column 0"):
        mindseye.score({"right": np.full((30, 40), np.nan)}, gaze)
