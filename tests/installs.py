"""Start acron as strangers install it. It is for Linux, and compiles everything four times.

python tests/installs.py
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

CLONE = Path(__file__).resolve().parents[1]
AS_A_USER = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.getuid() == 0 else []


def install(folder):
    for name in ("acron", "assets", "config", "shaders"):
        shutil.copytree(CLONE / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(CLONE / "main.py", folder)
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)


def start(folder, output, **variables):
    """Unless it is given a home, it can write only beside `output`."""
    shot = ["shot", "--size=160x90", "--quality=low", "-o", output]
    return subprocess.Popen(
        [*AS_A_USER, sys.executable, folder / "main.py", *shot],
        env={"HOME": str(folder), "PATH": os.defpath, "LANG": "C.UTF-8", **variables},
        cwd=folder,
        stdout=subprocess.DEVNULL,
    )


def damage(cache):
    for number, file in enumerate(sorted(cache.rglob("*.nb[ic]"))):
        content = file.read_bytes()
        middle = len(content) // 2
        holed = content[:middle] + bytes(64) + content[middle + 64 :]
        file.write_bytes([b"", content[:middle], b"garbage", holed, content][number % 5])


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder, home = Path(scratch, "Mes Jeux é 天气 (1)"), Path(scratch, "Zoë's files")
        install(folder)
        home.mkdir()
        pictures = set()

        def check(trial, *variables):
            outputs = [home / f"{trial} {number}.png" for number in range(len(variables))]
            started = [start(folder, to, **one) for to, one in zip(outputs, variables, strict=True)]
            assert [process.wait() for process in started] == [0] * len(started), trial
            pictures.update(output.read_bytes() for output in outputs)
            assert len(pictures) == 1, f"{trial}: another picture"
            print(f"{trial}: the same picture", flush=True)

        at_home = {"HOME": str(home)}
        check("twice at once from a read-only install", at_home, at_home)
        check("warm, in an ASCII locale", at_home | {"LANG": "C"})
        damage(home)
        check("with a damaged cache", at_home)
        check("with nowhere to cache", {})
        assert not list(folder.rglob("__pycache__")), "the install was not read-only"


if __name__ == "__main__":
    main()
