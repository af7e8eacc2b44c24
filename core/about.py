"""The program's version, and where it keeps its own files on this computer."""

import os
from pathlib import Path

import platformdirs

VERSION = "0.1.0"
STUDY_SUFFIX = ".mxw"


def home() -> Path:
    """The folder for preferences, the log and recovery copies. MIXWRIGHT_HOME moves it."""
    return Path(os.environ.get("MIXWRIGHT_HOME") or platformdirs.user_data_dir("Mixwright", appauthor=False))


def log_path() -> Path:
    return home() / "mixwright.log"
