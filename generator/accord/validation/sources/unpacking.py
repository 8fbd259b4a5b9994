"""Zip, gzip, bzip2 and xz files, within a limit on how far they expand."""

from __future__ import annotations

import copy
import importlib
import sys
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from accord.markup import shortened
from accord.validation.results import refusal
from accord.validation.sources.finding import TABLE_MARKS
from accord.validation.sources.part import File, Reading

_ANY_FILE_MAY_TAKE, _MOST_TIMES = 256_000_000, 200
_BLOCK = 2**18


class Allowance:
    """Counts the bytes that come out of one packed file, and refuses it when they are too many."""

    def __init__(self, file: File) -> None:
        self._name = file.name
        self._limit = max(_ANY_FILE_MAY_TAKE, _MOST_TIMES * file.path.stat().st_size)
        self._taken = 0

    def expect(self, size: int) -> None:
        if self._taken + size > self._limit:
            limit = f"{_ANY_FILE_MAY_TAKE // 10**6} MB or {_MOST_TIMES} times its size"
            fix = "If you trust it, give its rows in a file that is not packed."
            raise refusal(self._name, f"It expands past the limit, which is {limit}. {fix}")

    def take(self, size: int) -> None:
        self.expect(size)
        self._taken += size


class Archive:
    """An open zip file."""

    def __init__(self, zipped: zipfile.ZipFile, file: File) -> None:
        self._zipped, self._name = zipped, file.name
        self.members = [member for member in zipped.infolist() if not member.is_dir()]
        self.allowance = Allowance(file)
        self.allowance.expect(sum(member.file_size for member in self.members))

    def blocks(self, member: zipfile.ZipInfo) -> Iterator[bytes]:
        if member.flag_bits & 1:
            raise refusal(self._name, "It is protected by a password. Save it without one.")
        # Python unpacks the other methods without a bound on each block.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise refusal(self._name, "It is packed by a method other than deflate. Unpack it.")
        # Python would stop at the size that the zip states, which may be false, so that is lifted.
        unbounded = copy.copy(member)
        unbounded.file_size = sys.maxsize
        with self._zipped.open(unbounded) as stream, ThreadPoolExecutor(1) as ahead:
            # The next block is unpacked while the caller works on this one.
            coming = ahead.submit(stream.read, _BLOCK)
            while block := coming.result():
                coming = ahead.submit(stream.read, _BLOCK)
                self.allowance.take(len(block))
                yield block


@contextmanager
def opened_zip(file: File) -> Iterator[Archive]:
    try:
        with zipfile.ZipFile(file.path) as zipped:
            yield Archive(zipped, file)
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        NotImplementedError,
        OSError,
        UnicodeError,
    ) as error:
        what = getattr(error, "strerror", None) or error
        message = f"It can't be read, and may be cut off or in another format: {what}."
        raise refusal(file.name, message) from None


def _saved(blocks: Iterable[bytes], reading: Reading) -> Path:
    path = reading.database.scratch_file()
    with path.open("wb") as target:
        target.writelines(blocks)
    return path


def decompressed(file: File, module: str, reading: Reading) -> File:
    """`module` is gzip, bz2 or lzma. Python can be built without the last two."""
    try:
        library = importlib.import_module(module)
    except ImportError:
        raise refusal(file.name, f"This Python lacks `{module}`. Unpack the file.") from None

    def blocks() -> Iterator[bytes]:
        allowance = Allowance(file)
        with library.open(file.path) as stream:
            while block := stream.read(_BLOCK):
                allowance.take(len(block))
                yield block

    if not file.path.stat().st_size:
        raise refusal(file.name, "It has no bytes, so it is cut off. Get it again.")
    try:
        return File(_saved(blocks(), reading), file.name)
    except getattr(library, "LZMAError", ()) as error:
        raise OSError(str(error)) from None  # As the other two report damage.


def unzipped(file: File, reading: Reading) -> tuple[File, str]:
    """A zip's one data file, and the name that it has there."""
    with opened_zip(file) as archive:
        for mark, kind in TABLE_MARKS.items():
            if any(fnmatch(f"/{member.filename}/", f"*/{mark}/*") for member in archive.members):
                raise refusal(file.name, f"It holds {kind}. Unpack it, and give its folder.")
        data = [member for member in archive.members if _is_data(member.filename)]
        if not data:
            raise refusal(file.name, "There is no data file in it.")
        if len(data) > 1:
            names = ", ".join(shortened([member.filename for member in data], 10))
            fix = "Unpack it, and give those that hold the rows."
            raise refusal(file.name, f"It holds several files: {names}. {fix}")
        name = data[0].filename
        return File(_saved(archive.blocks(data[0]), reading), f"{file.name}/{name}"), name


def _is_data(name: str) -> bool:
    parts = PurePosixPath(name).parts
    return not any(part.startswith(".") or part in ("__MACOSX", "_SUCCESS") for part in parts)
