import errno
import os

import psutil
import pytest

from wordkin.common import files


def is_in_use(path):
    process = psutil.Process()
    return os.path.realpath(path) in {entry.path for entry in [*process.open_files(), *process.memory_maps()]}


def reject_files_in_use(operation):
    def call_operation(*paths, **options):
        if not options and any(map(is_in_use, paths)):  # with `dir_fd`, the paths are relative to another directory
            raise PermissionError(errno.EACCES, "Access is denied")
        return operation(*paths, **options)

    return call_operation


@pytest.fixture
def windows_file_locking(monkeypatch):
    """Simulate Windows, where a file that is open or mapped cannot be moved, replaced or removed."""
    if not psutil.LINUX:
        pytest.skip("the simulation requires Linux's lists of open and mapped files")
    for name in "replace", "rename", "unlink":
        monkeypatch.setattr(os, name, reject_files_in_use(getattr(os, name)))
    monkeypatch.setattr(files, "_REPLACE_RETRY_DELAYS", (0.01,))
