"""Camera paths, the video writer and `acron film`."""

import numpy as np
import pytest
from click.testing import CliRunner
from imageio_ffmpeg import read_frames
from PIL import Image, ImageSequence
from scipy.interpolate import PchipInterpolator

from acron.cli import commands
from acron.core.errors import AcronError, InputError
from acron.viewer import display
from acron.viewer.capture import video_writer
from acron.viewer.capture.camera_path import CameraPath, Keyframe, read_keyframes
from acron.viewer.capture.video_writer import VideoWriter
from acron.viewer.view import Pose

START = Pose(0, 0, 300, 350, 0)
COLOURS = [(200, 40, 40), (40, 200, 40), (40, 40, 200)]
PICTURES = [np.full((16, 32, 3), colour, np.uint8) for colour in COLOURS]


def test_the_camera_follows_scipy_s_monotone_curve_between_inner_keys():
    times_s, heights_m = [0, 1, 4, 5, 9, 10], [300, 320, 900, 910, 250, 240]
    keys = [Keyframe(at_s=t, position_m=(0, 0, z)) for t, z in zip(times_s, heights_m, strict=True)]
    path, within_s = CameraPath(START, 50, keys), np.linspace(1, 9, 50)
    expected_m = PchipInterpolator(times_s, heights_m)(within_s)
    assert [path.at(time_s)[0].z_m for time_s in within_s] == pytest.approx(expected_m)
    assert path.at(99) == (Pose(0, 0, 240, 350, 0), 50)


def test_a_path_starts_at_the_opening_view_and_turns_the_short_way():
    path = CameraPath(START, 50, [Keyframe(at_s=2, bearing_deg=30, fov_deg=70)])
    assert path.at(0) == (START, 50)
    assert path.at(1) == (Pose(0, 0, 300, 370, 0), 60)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "1 to 1000"),
        ("[[keys]]\nat_s = 0\n" * 1001, "1 to 1000"),
        ("[keys]\nat_s = 1", r"\[\[keys\]\]"),
        ("[[keys]]\nat_s = 2\n[[keys]]\nat_s = 2", r"keys\.1\.at_s.*later"),
        ("[[keys]]\nat_s = nan", r"keys\.0\.at_s"),
        ("[[keys]]\nat_s = 1\npich_deg = 3", "did you mean pitch_deg"),
        ("[[keys]]\nat_s = 1\nposition_m = [0, 0, 1e9]", "30000"),
        ("version = 2\n[[keys]]\nat_s = 1", "version"),
    ],
    ids=range(8),
)
def test_a_bad_path_is_refused_by_file_and_key(tmp_path, text, complaint):
    (tmp_path / "path.toml").write_text(text)
    with pytest.raises(InputError, match=rf"path\.toml.*{complaint}"):
        read_keyframes(tmp_path / "path.toml")


@pytest.mark.parametrize("kind", ["mp4", "webm", "webp", "gif"])
def test_a_video_plays_back_its_frames_at_their_rate(tmp_path, kind):
    path = tmp_path / f"film.{kind}"
    VideoWriter(path, (32, 16), range(3), 30).write(iter(PICTURES))
    if kind in ("mp4", "webm"):
        about, *frames = read_frames(str(path))
        colours, length_s = [list(frame[:3]) for frame in frames], len(frames) / about["fps"]
    else:
        colours, length_s = [], 0
        for frame in ImageSequence.Iterator(Image.open(path)):
            colours.append(frame.convert("RGB").getpixel((0, 0)))
            length_s += frame.info["duration"] / 1000
    # They are lossy, but a wrong colour matrix would err by far more.
    assert np.abs(np.subtract(colours, COLOURS)).max() <= 8
    assert length_s == pytest.approx(0.1)


def test_a_film_that_fails_leaves_the_earlier_file_whole(tmp_path, monkeypatch):
    def interrupted():
        yield PICTURES[0]
        raise KeyboardInterrupt

    path = tmp_path / "film.mp4"
    path.write_bytes(b"earlier")
    with pytest.raises(KeyboardInterrupt):
        VideoWriter(path, (32, 16), range(3), 30).write(interrupted())
    monkeypatch.setitem(video_writer._CODECS, ".mp4", "-c:v nonesuch")
    with pytest.raises(AcronError, match="nonesuch"):
        VideoWriter(path, (32, 16), range(3), 30).write(PICTURES * 500)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"earlier"


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("-o a.avi", ".mp4"),
        ("-o a.mp4 --size 33x20", "even"),
        ("-o a.gif --seconds 3000", "at most 271 frames"),
        ("-o a.png --seconds 0", "--seconds"),
        ("-o a.png --speed nan", "--speed"),
        ("-o a.png --frames 5", "A:B"),
        ("-o a.png --frames 5:5", "A < B"),
        ("-o a.png --frames 0:301", "<= 300"),
        ("-o a.png --path absent.toml", "absent.toml"),
    ],
)
def test_a_mistake_is_refused_before_any_drawing(tmp_path, monkeypatch, arguments, complaint):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(commands, ["film", *arguments.split()])
    assert result.exit_code == 2
    assert complaint in result.output
    assert not list(tmp_path.iterdir())


def test_a_part_of_a_film_has_the_bytes_of_the_whole(base, tmp_path, monkeypatch, request):
    region = base.camNode.get_display_region(0)
    region.dimensions = (0, 0.25, 0, 0.25)  # for speed
    request.addfinalizer(lambda: region.set_dimensions(0, 1, 0, 1))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(display, "open_headless", lambda size: base)
    (tmp_path / "path.toml").write_text("[[keys]]\nat_s = 1\nposition_m = [20, -60, 204]")
    # The sun moves too little between frames for the scenery to renew its shadows unasked.
    film = "film fair --path path.toml --fps 2 --speed 40 --quality low"
    for output in ("-o whole.png", "-o part%02d.png --frames 1:"):
        command = f"{film} --set site.manual_rain_mm_h=5 {output}"
        assert CliRunner().invoke(commands, command.split()).exit_code == 0
    files = {path.name: path.read_bytes() for path in tmp_path.glob("*.png")}
    assert sorted(files) == ["part01.png", "whole-00000.png", "whole-00001.png"]
    assert files["part01.png"] == files["whole-00001.png"] != files["whole-00000.png"]
