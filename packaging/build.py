"""Build the standalone app for this system into dist/, check it, and pack it.

python3 packaging/build.py
"""

import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
ENVIRONMENT, DIST = ROOT / "build" / "venv", ROOT / "dist"
APP = DIST / ("GPDE.app" if sys.platform == "darwin" else "gpde")
MAX_MEGABYTES = 500

_GPL_ONLY = re.compile(
    r"x264|x265|xvid|postproc|readline|gdbm|Qt6?(Charts|DataVis|Graphs|Grpc|HttpServer|Lottie"
    r"|NetworkAuth|Quick3D|QuickTimeline|VirtualKeyboard|WaylandCompositor)",
    re.IGNORECASE,
)


def call(*command: str | Path) -> None:
    subprocess.run(command, cwd=ROOT, check=True)


def freeze() -> None:
    sys.path.insert(0, str(ROOT))
    from run import install_system_libraries, install_uv, program

    install_system_libraries()
    uv, python = install_uv(), program(ENVIRONMENT, "python")
    options = ["--overrides", "packaging/overrides.txt", "--reinstall-package", "gpde"]
    if sys.platform == "darwin":
        # OpenCV's macOS wheel holds x264 and x265. Built without FFmpeg, it uses AVFoundation.
        os.environ["CMAKE_ARGS"] = "-DWITH_FFMPEG=OFF"
        options += ["--no-binary", "opencv-python-headless"]
    call(uv, "venv", "--clear", ENVIRONMENT)
    call(uv, "pip", "install", "--python", python, ".", "--group", "packaging", *options)
    call(python, "-P", "-m", "PyInstaller", "--noconfirm", HERE / "gpde.spec")
    if sys.platform == "linux":  # those in *.libs were rewritten, and stripping would break them
        libraries = (path for path in APP.rglob("*.so*") if not path.is_symlink())
        call("strip", "--strip-unneeded", *(p for p in libraries if p.parent.suffix != ".libs"))


def check() -> None:
    files = [path for path in APP.rglob("*") if path.is_file() and not path.is_symlink()]
    if forbidden := [path.name for path in files if _GPL_ONLY.search(path.name)]:
        sys.exit(f"The app holds GPL-only parts: {', '.join(forbidden)}. Leave them out.")
    megabytes = sum(path.stat().st_size for path in files) / 1e6
    print(f"{APP} takes {megabytes:.0f} MB.")
    if megabytes > MAX_MEGABYTES:
        sys.exit(f"That is over {MAX_MEGABYTES} MB. Find what came in unused.")

    program = APP / "Contents/MacOS/gpde" if sys.platform == "darwin" else APP / "gpde"
    no_python = os.environ | {"PATH": ""}
    doctor = subprocess.run([program, "doctor"], env=no_python, stdout=subprocess.PIPE, text=True)
    print(doctor.stdout)  # a build machine may well lack a screen and a camera
    if "face reads as" not in doctor.stdout:
        sys.exit("The app made no prediction.")


def pack() -> None:
    name = DIST / f"gpde-{platform.system()}-{platform.machine()}".lower()
    if sys.platform == "darwin":  # keeps the bundle's links and signature
        call("ditto", "-c", "-k", "--keepParent", APP, f"{name}.zip")
    elif sys.platform == "win32":
        shutil.make_archive(str(name), "zip", DIST, APP.name)
    else:
        shutil.copytree(HERE / "linux", APP, dirs_exist_ok=True)
        shutil.copy(ROOT / "assets" / "icon.svg", APP / "gpde.svg")
        call("tar", "-czf", f"{name}.tar.gz", "-C", DIST, APP.name)


if __name__ == "__main__":
    freeze()
    check()
    pack()
