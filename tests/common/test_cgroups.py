"""CPU and memory limits, read from simulated /proc and cgroup file systems."""

import math

import pytest

from wordkin.common import cgroups, limits
from wordkin.compute import thread_pool

GB = 10**9
VISIBLE_CPU_COUNT = 64
V1_UNLIMITED = 9223372036854771712
V2_MOUNTS = "30 24 0:26 {root} {directory}/unified rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
V1_MOUNTS = (
    "24 1 8:1 / / rw,relatime - ext4 /dev/sda1 rw\n"
    "35 30 0:31 {root} {directory}/cpuset rw - cgroup cgroup rw,cpuset\n"
    "36 30 0:32 {root} {directory}/cpu,cpuacct rw shared:9 master:2 - cgroup cgroup rw,cpu,cpuacct\n"
    "37 30 0:33 {root} {directory}/memory rw - cgroup cgroup rw,memory\n"
)


def format_v1_membership(cgroup):
    return f"5:cpuset:/\n4:memory:{cgroup}\n2:cpu,cpuacct:{cgroup}\n1:name=systemd:/\n0::/\n"


@pytest.fixture
def create_cgroups(tmp_path, monkeypatch):
    """A function that writes /proc/self/cgroup, /proc/self/mountinfo and the cgroups' files."""

    def write_files(membership, mounts, contents, root="/"):
        contents = contents | {"cgroup": membership, "mountinfo": mounts.format(root=root, directory=tmp_path)}
        for name, content in contents.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(str(content))

    monkeypatch.setattr(cgroups, "_PROC_DIRECTORY", tmp_path)
    monkeypatch.setattr("os.process_cpu_count", lambda: VISIBLE_CPU_COUNT)
    cgroups.get_cpu_quota.cache_clear()
    yield write_files
    cgroups.get_cpu_quota.cache_clear()


@pytest.mark.parametrize(
    ("quota", "expected_cpu_count"),
    [("200000 100000", 2), ("150000 100000", 2), ("10000 100000", 1), ("max 100000", 64), ("9900000 100000", 64)],
)
def test_v2_quota_limits_thread_count(quota, expected_cpu_count, create_cgroups):
    create_cgroups("0::/\n", V2_MOUNTS, {"unified/cpu.max": quota})
    assert thread_pool.get_cpu_count() == expected_cpu_count
    with thread_pool.ThreadPool(VISIBLE_CPU_COUNT) as pool:
        assert pool.thread_count == expected_cpu_count


def test_lowest_limit_of_nested_cgroups_applies(create_cgroups):
    contents = {
        "unified/jobs/cpu.max": "800000 100000",
        "unified/jobs/memory.max": 10 * GB,
        "unified/jobs/memory.stat": f"anon {8 * GB}\nfile {2 * GB}\nshmem {GB // 2}\n",
        "unified/jobs/job:7/cpu.max": "150000 50000",
        "unified/jobs/job:7/memory.max": 4 * GB,
        "unified/jobs/job:7/step/cpu.max": "max 100000",
        "unified/jobs/job:7/step/memory.max": "max",
        "unified/jobs/other/cpu.max": "100000 100000",
    }
    create_cgroups("0::/jobs/job:7/step\n", V2_MOUNTS, contents)
    assert thread_pool.get_cpu_count() == 3
    assert cgroups.get_remaining_memory() == 1.5 * GB


def test_v1_limits_under_job_scheduler(create_cgroups):
    contents = {
        "cpu,cpuacct/job/cpu.cfs_quota_us": 400000,
        "cpu,cpuacct/job/cpu.cfs_period_us": 100000,
        "cpu,cpuacct/job/step/cpu.cfs_quota_us": -1,
        "cpu,cpuacct/job/step/cpu.cfs_period_us": 100000,
        "memory/job/memory.limit_in_bytes": 5000,
        "memory/job/memory.stat": "rss 10\ntotal_cache 3000\ntotal_rss 1000\ntotal_shmem 0\n",
        "memory/job/step/memory.limit_in_bytes": V1_UNLIMITED,
    }
    create_cgroups(format_v1_membership("/job/step"), V1_MOUNTS + V2_MOUNTS, contents)
    assert thread_pool.get_cpu_count() == 4
    assert limits.get_available_memory() == 4000


def test_v1_limits_in_container_that_mounts_only_its_cgroup(create_cgroups):
    contents = {
        "cpu,cpuacct/cpu.cfs_quota_us": 200000,
        "cpu,cpuacct/cpu.cfs_period_us": 100000,
        "memory/memory.limit_in_bytes": GB,
    }
    create_cgroups(format_v1_membership("/docker/4f2a"), V1_MOUNTS, contents, root="/docker/4f2a")
    assert thread_pool.get_cpu_count() == 2
    assert cgroups.get_remaining_memory() == GB


@pytest.mark.usefixtures("create_cgroups")
def test_no_limits_without_cgroups():
    assert thread_pool.get_cpu_count() == VISIBLE_CPU_COUNT
    assert cgroups.get_remaining_memory() == math.inf


def test_v1_limit_of_ancestor_above_the_mount_applies(create_cgroups):
    contents = {
        "memory/memory.limit_in_bytes": V1_UNLIMITED,
        "memory/memory.stat": "hierarchical_memory_limit 5000\ntotal_rss 1000\n",
    }
    create_cgroups(format_v1_membership("/pod/app"), V1_MOUNTS, contents, root="/pod/app")
    assert cgroups.get_remaining_memory() == 4000


@pytest.mark.parametrize(("high", "maximum"), [(5000, "max"), (5000, 9000), ("max", 5000)])
def test_v2_lower_of_high_and_max_applies(high, maximum, create_cgroups):
    contents = {"unified/memory.high": high, "unified/memory.max": maximum, "unified/memory.stat": "anon 1000\n"}
    create_cgroups("0::/\n", V2_MOUNTS, contents)
    assert cgroups.get_remaining_memory() == 4000


def test_octal_escapes_in_mountinfo_are_decoded(create_cgroups):
    mounts = V2_MOUNTS.replace("unified", r"my\040cgroups")
    create_cgroups("0::/job\\x2d1\n", mounts, {"my cgroups/memory.max": 4000}, root=r"/job\134x2d1")
    assert cgroups.get_remaining_memory() == 4000
