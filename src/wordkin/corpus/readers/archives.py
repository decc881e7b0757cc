"""Streaming the members of zip and tar archives, which are read like directories."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import cache
from io import BufferedReader
from pathlib import PurePosixPath
from typing import IO, Self
lazy import tarfile
lazy import zipfile

from wordkin.common import files
from wordkin.common.errors import translate_errors
from wordkin.corpus.readers.paths import is_ignored_name

_ZIP_MAGIC = b"PK\3\4"
_TAR_MAGICS = (b"ustar\0", b"ustar ")
_TAR_MAGIC_SLICE = slice(257, 263)
_OFFICE_SIGNATURES = (b"[Content_Types].xml", b"mimetypeapplication/")


def _is_tar(head: bytes) -> bool:
    return head[_TAR_MAGIC_SLICE] in _TAR_MAGICS


def is_archive(head: bytes, suffix: str) -> bool:
    """Return whether a file with these first bytes and this suffix is a zip or tar archive.

    Office documents, models and programs use the zip format too, so a zip must have the suffix ".zip" or none.
    """
    if not head.startswith(_ZIP_MAGIC):
        return _is_tar(head)
    if suffix:
        return suffix == ".zip"
    return not any(signature in head for signature in _OFFICE_SIGNATURES)


def _is_ignored_member(member_name: str) -> bool:
    return any(is_ignored_name(part) for part in PurePosixPath(member_name).parts if part != "..")


def _get_sort_key(member: zipfile.ZipInfo) -> tuple[list[str], str]:
    """Return a key that sorts members like a directory walk: files first, then subdirectories."""
    *directories, file_name = member.filename.split("/")
    return directories, file_name


def _translate_archive_errors(name: str) -> AbstractContextManager[None]:
    error_types = (zipfile.BadZipFile, tarfile.TarError, RuntimeError, ValueError, OSError, EOFError)
    return translate_errors(error_types, f"{name} is not a readable archive", "Extract it, or download it again.")


def _iter_zip_members(stream: BufferedReader, name: str) -> Iterator[tuple[str, IO[bytes]]]:
    with files.open_seekable(stream, name) as file, _translate_archive_errors(name), zipfile.ZipFile(file) as archive:
        for member in sorted(archive.infolist(), key=_get_sort_key):
            if member.is_dir() or _is_ignored_member(member.filename):
                continue
            with archive.open(member) as content:
                yield member.filename, content


@cache
def _get_strict_tarinfo_class() -> type[tarfile.TarInfo]:
    """Return a `TarInfo` subclass that raises on a corrupt or missing header.

    `tarfile` treats such a header as the end of the archive, which would silently drop the remaining members. The
    input may end only after the zero block that terminates an archive. The class is defined on first use so that
    importing this module does not import `tarfile`.
    """

    class StrictTarInfo(tarfile.TarInfo):
        @classmethod
        def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
            offset = archive.offset
            try:
                return super().fromtarfile(archive)
            except tarfile.EOFHeaderError:  # type: ignore[attr-defined]  # a zero block
                vars(archive)["terminator_end"] = offset + tarfile.BLOCKSIZE
                raise
            except tarfile.HeaderError as error:
                is_empty = isinstance(error, tarfile.EmptyHeaderError)  # type: ignore[attr-defined]
                if is_empty and vars(archive).get("terminator_end") == offset:
                    raise
                raise tarfile.ReadError(f"it is damaged or truncated: {error}") from error

    return StrictTarInfo


def _iter_tar_members(stream: BufferedReader, name: str) -> Iterator[tuple[str, IO[bytes]]]:
    tarinfo_class = _get_strict_tarinfo_class()
    with (
        _translate_archive_errors(name),
        # With `ignore_zeros`, reading continues into any archive that is concatenated to this one.
        tarfile.open(fileobj=stream, mode="r|", tarinfo=tarinfo_class, ignore_zeros=True) as archive,
    ):
        for member in archive:
            if not member.isfile() or _is_ignored_member(member.name):
                continue
            if content := archive.extractfile(member):
                yield member.name.removeprefix("./"), content


def iter_archive_members(stream: BufferedReader, name: str) -> Iterator[tuple[str, BufferedReader]]:
    """Yield the name ("archive/member") and the decompressed stream of each file, without extracting it to disk.

    Each stream is valid only until the iterator advances.
    """
    iter_members = _iter_tar_members if _is_tar(stream.peek()) else _iter_zip_members
    for member_name, content in iter_members(stream, name):
        qualified_name = f"{name}/{member_name}"
        with files.open_decompressed(content, qualified_name) as member_stream:
            yield qualified_name, member_stream
