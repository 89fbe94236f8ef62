"""Writing a film's frames as a video, an animation or numbered pictures."""

import io
import re
import subprocess
import tempfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from acron.core.errors import AcronError, InputError
from acron.core.files import write_atomically, write_together
from acron.viewer.capture.image_files import encode_png
from acron.viewer.view import Size

Frames = Iterable[NDArray[np.uint8]]

MOST_ANIMATED_PIXELS = 250_000_000  # Pillow holds every frame, at four bytes a pixel.
_CODECS = {
    ".mp4": "-c:v libx264 -crf 18 -movflags +faststart",
    ".webm": "-c:v libvpx-vp9 -crf 28 -b:v 0",
}
_COLOUR = (
    "-vf scale=out_color_matrix=bt709 -pix_fmt yuv420p "
    "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1"
)
_ANIMATIONS: dict[str, dict[str, object]] = {
    # Every frame is a key frame: the others keep stale blocks of slowly changing cloud.
    ".webp": {"quality": 75, "method": 6, "kmin": 0, "kmax": 1},
    ".gif": {},
}
_FASTEST_GIF_PER_S = 50.0
_NUMBER = re.compile(r"%(0[1-9])?d")


class VideoWriter:
    """The writer of a film's file. It checks the format's limits before any frame is drawn."""

    def __init__(self, path: Path, size: Size, frames: range, frames_per_s: float) -> None:
        self._path, self._size, self._frames, self._per_s = path, size, frames, frames_per_s
        self._kind = "." + path.name.rpartition(".")[2].lower()
        if self._kind in _CODECS:
            if size[0] % 2 or size[1] % 2:
                raise InputError(f"a video's sides must be even, not {size[0]}x{size[1]}")
            self._ffmpeg = _find_ffmpeg()
        if self._kind in _ANIMATIONS and len(frames) * size[0] * size[1] > MOST_ANIMATED_PIXELS:
            raise InputError(
                f"a {self._kind} of {size[0]}x{size[1]} holds at most "
                f"{MOST_ANIMATED_PIXELS // (size[0] * size[1])} frames, not {len(frames)}; "
                "make it smaller or shorter, or write .mp4"
            )
        if self._kind == ".gif" and frames_per_s > _FASTEST_GIF_PER_S:
            raise InputError(f"a .gif plays at most {_FASTEST_GIF_PER_S:g} frames a second")

    def __str__(self) -> str:
        if self._kind != ".png":
            return str(self._path)
        return f"{self._numbered(self._frames[0])} to {self._numbered(self._frames[-1])}"

    def write(self, pictures: Frames) -> None:
        if self._kind in _CODECS:
            self._write_video(pictures)
        elif self._kind in _ANIMATIONS:
            self._write_animation(pictures)
        else:
            for frame, picture in zip(self._frames, pictures, strict=True):
                write_atomically(self._numbered(frame), encode_png(picture))

    def _numbered(self, frame: int) -> Path:
        name, found = _NUMBER.subn(lambda field: field[0] % frame, self._path.name)
        return self._path.with_name(name if found else f"{name[:-4]}-{frame:05}{name[-4:]}")

    def _write_animation(self, pictures: Frames) -> None:
        first, *others = map(Image.fromarray, pictures)
        # Both formats count whole ticks, so the rounding is shared out among the frames.
        tick_ms = 10 if self._kind == ".gif" else 1
        ticks = np.round(np.arange(len(self._frames) + 1) * 1000 / self._per_s / tick_ms)
        durations_ms = (tick_ms * np.diff(ticks)).astype(int).tolist()
        file = io.BytesIO()
        options = {"save_all": True, "append_images": others, "loop": 0} | _ANIMATIONS[self._kind]
        first.save(file, self._kind[1:], duration=durations_ms, **options)
        write_atomically(self._path, file.getvalue())

    def _write_video(self, pictures: Frames) -> None:
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
            draft = Path(folder, f"film{self._kind}")
            arguments = (
                f"-v error -xerror -f rawvideo -pix_fmt rgb24 -s {self._size[0]}x{self._size[1]} "
                f"-r {self._per_s} -i - {_CODECS[self._kind]} {_COLOUR}"
            )
            command = [self._ffmpeg, *arguments.split(), str(draft)]
            # imageio-ffmpeg's own writer ignores ffmpeg's exit status.
            ffmpeg = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log)
            _pipe_frames(ffmpeg, pictures)
            if ffmpeg.returncode:
                log.seek(0)
                why = log.read().decode(errors="replace").strip()
                raise AcronError(f"ffmpeg could not encode {self._path}: {why}")
            with draft.open("rb") as video:
                write_together({self._path: iter(partial(video.read, 1 << 20), b"")})


def _pipe_frames(ffmpeg: subprocess.Popen[bytes], pictures: Frames) -> None:
    """Write pictures to ffmpeg's input until they end or ffmpeg does."""
    assert ffmpeg.stdin
    try:
        for picture in pictures:
            try:
                ffmpeg.stdin.write(picture.tobytes())
            except OSError:  # on Windows a closed pipe is no BrokenPipeError
                break
    finally:
        ffmpeg.communicate()


def _find_ffmpeg() -> str:
    try:
        import imageio_ffmpeg

        return str(imageio_ffmpeg.get_ffmpeg_exe())
    except (ImportError, RuntimeError):
        raise InputError(
            'a video needs ffmpeg: pip install "panda3d-acron[film]", '
            "or write .webp, .gif or numbered .png files"
        ) from None
