"""The CPU and memory limits that Linux control groups (cgroups) set, in a container or under a job scheduler.

The operating system still reports all of the machine's CPUs and memory there. A limit applies to a cgroup and all of
its descendants, so every cgroup from the process's own up to the mounted one is read. psutil ignores cgroups, and
joblib reads only the CPU quota of the mounted one.
"""

import functools
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

_PROC_DIRECTORY = Path("/proc/self")
_V2_CONTROLLER = ""  # cgroups v2 has one hierarchy for all controllers, which is listed with an empty name
_OCTAL_ESCAPE = re.compile(r"\\([0-7]{3})")  # of a space, tab, newline or backslash in `mountinfo`

type _LimitReader = Callable[[Path], float]


class _Mount(NamedTuple):
    cgroup: str  # the cgroup that appears as the root of the mount
    directory: Path


def _read_proc_lines(name: str) -> list[str]:
    try:
        return (_PROC_DIRECTORY / name).read_text(errors="surrogateescape").splitlines()
    except OSError:  # not Linux
        return []


def _read_process_cgroups() -> dict[str, PurePosixPath]:
    """Return this process's cgroup for each controller, from lines such as "4:cpu,cpuacct:/jobs/12"."""
    cgroups: dict[str, PurePosixPath] = {}
    for line in _read_proc_lines("cgroup"):
        _, controllers, cgroup = line.split(":", 2)
        cgroups |= dict.fromkeys(controllers.split(","), PurePosixPath(cgroup))
    return cgroups


def _unescape_path(field: str) -> str:
    return _OCTAL_ESCAPE.sub(lambda match: chr(int(match[1], 8)), field)


def _iter_mounts(controller: str) -> Iterator[_Mount]:
    """Yield the mounts of a controller's hierarchy. proc(5) describes the fields of `mountinfo`."""
    for line in _read_proc_lines("mountinfo"):
        mount_fields, _, filesystem_fields = line.partition(" - ")
        filesystem_type, *_, options = filesystem_fields.split(" ")
        if controller == _V2_CONTROLLER:
            is_match = filesystem_type == "cgroup2"
        else:
            is_match = filesystem_type == "cgroup" and controller in options.split(",")
        if is_match:
            _, _, _, cgroup, directory, *_ = mount_fields.split(" ")
            yield _Mount(_unescape_path(cgroup), Path(_unescape_path(directory)))


def _iter_cgroup_directories(controller: str) -> Iterator[Path]:
    """Yield the directories of this process's cgroup and of its ancestors."""
    process_cgroup = _read_process_cgroups().get(controller)
    if process_cgroup is None:
        return
    for mount in _iter_mounts(controller):
        if process_cgroup.is_relative_to(mount.cgroup):
            relative_path = process_cgroup.relative_to(mount.cgroup)
            for path in (relative_path, *relative_path.parents):
                yield mount.directory / path


def _find_lowest_limit(controller: str, read_v1_limit: _LimitReader, read_v2_limit: _LimitReader) -> float:
    lowest_limit = math.inf
    for hierarchy, read_limit in (controller, read_v1_limit), (_V2_CONTROLLER, read_v2_limit):
        for directory in _iter_cgroup_directories(hierarchy):
            with suppress(OSError, ValueError):  # this cgroup sets no limit: the file is missing, or contains "max"
                lowest_limit = min(lowest_limit, read_limit(directory))
    return lowest_limit


def _read_v1_cpu_quota(directory: Path) -> float:
    quota = int((directory / "cpu.cfs_quota_us").read_text())
    period = int((directory / "cpu.cfs_period_us").read_text())
    return math.inf if quota < 0 else quota / period


def _read_v2_cpu_quota(directory: Path) -> float:
    quota, period = (directory / "cpu.max").read_text().split()
    return int(quota) / int(period)


@functools.cache
def get_cpu_quota() -> float:
    """Return the CPU time that the process may use, as a number of CPUs, or infinity if there is no limit."""
    return _find_lowest_limit("cpu", _read_v1_cpu_quota, _read_v2_cpu_quota)


def _read_memory_counters(directory: Path) -> Counter[str]:
    """Return the counters in `memory.stat`. The cgroup's total usage would include the reclaimable page cache."""
    try:
        lines = (directory / "memory.stat").read_text().splitlines()
    except OSError:
        return Counter()
    return Counter({name: int(value) for name, value in map(str.split, lines)})


def _read_v1_available_memory(directory: Path) -> float:
    counters = _read_memory_counters(directory)
    own_limit = int((directory / "memory.limit_in_bytes").read_text())
    # This counter includes the limits of ancestors above the mount, which a container cannot read.
    limit = min(own_limit, counters.get("hierarchical_memory_limit", own_limit))
    return limit - counters["total_rss"] - counters["total_shmem"]


def _read_v2_available_memory(directory: Path) -> float:
    limit = math.inf
    for name in "memory.max", "memory.high":  # a process is killed at the first, and throttled above the second
        with suppress(OSError, ValueError):
            limit = min(limit, int((directory / name).read_text()))
    counters = _read_memory_counters(directory)
    return limit - counters["anon"] - counters["shmem"]


def get_remaining_memory() -> float:
    """Return the bytes that the process may still allocate. Without a limit, this is infinity or about 2**63."""
    return max(0, _find_lowest_limit("memory", _read_v1_available_memory, _read_v2_available_memory))
