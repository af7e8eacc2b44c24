"""The .mxw project file: a zip of JSON and plain arrays, which docs/file-format.md describes."""

import json
import platform
import zipfile
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ConfigDict, TypeAdapter

from mixwright.core.about import VERSION
from mixwright.core.errors import InputError
from mixwright.core.storage.arrays import Packer, Unpacker, checksum
from mixwright.core.storage.atomic import replacing

FORMAT = "mixwright-study"
FORMAT_VERSION = 1
MAX_UNPACKED = 1_000_000_000
_MAX_INDEX = 100_000_000  # the two JSON members hold no bulk data

T = TypeVar("T")


def library_versions() -> dict[str, str]:
    modules = {"numpy": "numpy", "scipy": "scipy", "pandas": "pandas", "scikit-learn": "sklearn"}
    versions = {name: import_module(module).__version__ for name, module in modules.items()}
    return {"Mixwright": VERSION, "Python": platform.python_version(), **versions}


def write_project(path: str | Path, content: Any, inputs: Iterable[str | Path] = ()) -> None:
    packer = Packer()
    index = _adapter(type(content)).dump_json((content,), context=packer, warnings="error")[1:-1]
    manifest = {"format": FORMAT, "version": FORMAT_VERSION, "program": VERSION, "checksum": checksum(index)}
    members = {"manifest.json": json.dumps(manifest, indent=1).encode(), "study.json": index, **packer.members}
    if len(index) > _MAX_INDEX or sum(map(len, members.values())) > MAX_UNPACKED:
        raise InputError(
            f"{Path(path).name} was not saved: a study may hold 1 GB. Train fewer models, or on fewer rows."
        )
    with replacing(path, inputs) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        for name, member in members.items():
            archive.writestr(name, member)


def read_project(path: str | Path, kind: type[T]) -> T:
    path = Path(path)
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"{path.name} cannot be opened: {error.strerror}. Check its name and folder.") from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            return _unpack(archive, kind, path.name)
    except InputError:
        raise
    except Exception as error:  # damaged bytes surface as many kinds of error, from zipfile, numpy and pydantic
        raise InputError(
            f"{path.name} is damaged, or is not a Mixwright study. Choose a .mxw file that Mixwright saved."
        ) from error


def _unpack(archive: zipfile.ZipFile, kind: type[T], name: str) -> T:
    too_big = InputError(
        f"{name} unpacks to more than a study may hold (1 GB). It is not a study that Mixwright saved."
    )
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
        raise too_big

    def read(member: str, limit: int = MAX_UNPACKED) -> bytes:
        info = archive.getinfo(member)
        if info.file_size > limit:
            raise too_big
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # only these unpack in bounded steps
            raise ValueError("unknown compression")
        with archive.open(info) as stream:
            return stream.read(info.file_size)

    manifest = json.loads(read("manifest.json", _MAX_INDEX))
    if manifest["format"] != FORMAT or manifest["version"] < 1:
        raise ValueError("another format")
    if manifest["version"] > FORMAT_VERSION:
        raise InputError(
            f"{name} was saved by a newer Mixwright than this one ({VERSION}). Update Mixwright to open it."
        )
    index = read("study.json", _MAX_INDEX)
    if checksum(index) != manifest["checksum"]:
        raise ValueError("study.json does not match its checksum")
    return _adapter(kind).validate_json(b"[%s]" % index, context=Unpacker(read))[0]


def _adapter(kind: Any) -> TypeAdapter:
    # pydantic takes no config for a dataclass itself, but hands a tuple's config on to the dataclasses in it.
    return TypeAdapter(tuple[kind], config=ConfigDict(ser_json_inf_nan="strings"))
