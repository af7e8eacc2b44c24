"""Builds the program for this system, self-tests it, and wraps it for download. All of it lands in dist/."""

import argparse
import os
import platform
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

ROOT = Path(__file__).resolve().parents[1]
WORK, DIST = ROOT / "build/package", ROOT / "dist"
VERSION = runpy.run_path(str(ROOT / "core/about.py"))["VERSION"]
MOST_MEGABYTES = 220  # millions of bytes

SYSTEM, FOLDER, EXECUTABLE = {
    "win32": ("windows", DIST / "Mixwright", "mixwright-cli.exe"),
    "darwin": ("macos", DIST / "Mixwright.app", "Contents/MacOS/mixwright"),
    "linux": ("linux", DIST / "Mixwright", "mixwright"),
}[sys.platform]
DOWNLOAD = DIST / f"Mixwright-{VERSION}-{SYSTEM}-{platform.machine().lower()}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder-only", action="store_true", help="stop before the self-test and the wrapping")
    options = parser.parse_args()
    shutil.rmtree(WORK, ignore_errors=True)
    gather_source()
    draw_icon()
    spec = ROOT / "packaging/mixwright.spec"
    run(sys.executable, "-m", "PyInstaller", spec, "--noconfirm", "--log-level=WARN", f"--workpath={WORK}/freeze")
    check_size()
    if not options.folder_only:
        run(FOLDER / EXECUTABLE, "self-test")
        {"windows": wrap_for_windows, "macos": wrap_for_macos, "linux": wrap_for_linux}[SYSTEM]()


def gather_source() -> None:
    """Lay out what a wheel would hold, so that pyproject.toml is the one list of code and resources."""
    layout = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]
    for package in layout["packages"]:
        folder = ROOT.joinpath(*package.split(".")[1:])
        for pattern in ("*.py", *layout["package-data"].get(package, [])):
            for file in filter(Path.is_file, folder.glob(pattern)):
                copy = WORK / "source/mixwright" / file.relative_to(ROOT)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)


def draw_icon() -> None:
    drawing = QImageReader(str(ROOT / "resources/icons/mixwright.svg"))
    drawing.setScaledSize(QSize(1024, 1024))
    drawing.read().save(str(WORK / "mixwright.png"))
    with Image.open(WORK / "mixwright.png") as icon:
        icon.save(WORK / "mixwright.ico")
        icon.save(WORK / "mixwright.icns")


def check_size() -> None:
    megabytes = sum(path.lstat().st_size for path in FOLDER.rglob("*") if not path.is_dir()) / 1e6
    print(f"{FOLDER} takes {megabytes:.0f} MB.", flush=True)
    if megabytes > MOST_MEGABYTES:
        sys.exit(f"That is over the limit of {MOST_MEGABYTES} MB.")


def wrap_for_windows() -> None:
    shutil.make_archive(f"{DOWNLOAD}-portable", "zip", DIST, FOLDER.name)
    makensis = shutil.which("makensis") or Path(os.environ["PROGRAMFILES(X86)"], "NSIS/makensis.exe")
    run(makensis, "-V2", ROOT / "packaging/installer.nsi")


def wrap_for_macos() -> None:
    volume = WORK / "volume"
    run("ditto", FOLDER, volume / FOLDER.name)  # it keeps the links and the signature
    (volume / "Applications").symlink_to("/Applications")
    run("hdiutil", "create", "-ov", "-volname", "Mixwright", "-srcfolder", volume, "-format", "UDZO", f"{DOWNLOAD}.dmg")


def wrap_for_linux() -> None:
    shutil.make_archive(str(DOWNLOAD), "gztar", DIST, FOLDER.name)


def run(*command: str | Path) -> None:
    if status := subprocess.run(command, cwd=ROOT).returncode:
        sys.exit(f"Failed with status {status}: {' '.join(map(str, command))}")


if __name__ == "__main__":
    main()
