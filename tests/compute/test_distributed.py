"""Training on two hosts. Each host is a network namespace that the test creates and connects only to the other."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import wordkin
from tests.helpers import COMMAND, recovers_topics, requires_package

pytestmark = requires_package("torch")

ADDRESSES = {"first": "192.0.2.1", "second": "192.0.2.2"}  # in the range that is reserved for documentation
MANUAL_PATH = Path(__file__).parents[2] / "docs/large-jobs.md"
KEEPALIVE_TIMEOUT = 4
CLI_WITH_SHORT_KEEPALIVE = f"""
from wordkin.cli import main
from wordkin.compute import network

network.KEEPALIVE_TIMEOUT = {KEEPALIVE_TIMEOUT}
main()
"""


def run_ip(arguments):
    subprocess.run(["ip", *arguments.split()], check=True, capture_output=True)


class Host:
    """A host that is configured like Debian: it resolves the other host to its address, and itself to 127.0.1.1."""

    def __init__(self, name, parent_directory):
        self.name = name
        self.namespace = f"wordkin-{os.getpid()}-{name}"
        self.directory = parent_directory / name
        self.processes = []
        self.directory.mkdir()
        addresses = ADDRESSES | {name: "127.0.1.1", "localhost": "127.0.0.1"}
        (self.directory / "hosts").write_text("".join(f"{address} {host}\n" for host, address in addresses.items()))
        (self.directory / "nsswitch.conf").write_text("passwd: files\nhosts: files\n")

    def wrap_command(self, command):
        """Return a command line that runs `command` on this host."""
        mounts = "mount --bind hosts /etc/hosts; mount --bind nsswitch.conf /etc/nsswitch.conf"
        script = f'{mounts}; hostname {self.name}; exec "$@"'
        prefix = ["ip", "netns", "exec", self.namespace, "unshare", "--uts", "--mount", "sh", "-ec", script, "sh"]
        return [*prefix, *map(str, command)]

    def start_process(self, command, **variables):
        inherited_variables = {name: value for name, value in os.environ.items() if name != "GLOO_SOCKET_IFNAME"}
        with (self.directory / "log").open("w") as log:
            process = subprocess.Popen(
                self.wrap_command(command), cwd=self.directory, env=inherited_variables | variables, stderr=log
            )
        self.processes.append(process)
        return process

    def read_log(self):
        return (self.directory / "log").read_text()

    def destroy(self):
        for process in self.processes:
            if process.poll() is None:
                for child in psutil.Process(process.pid).children(recursive=True):
                    with suppress(psutil.NoSuchProcess):
                        child.kill()
                process.kill()
                process.wait()
        subprocess.run(["ip", "netns", "delete", self.namespace], capture_output=True)


def create_network(hosts):
    try:
        for host in hosts:
            run_ip(f"netns add {host.namespace}")
            subprocess.run(host.wrap_command(["true"]), cwd=host.directory, check=True, capture_output=True)
        run_ip(f"-n {hosts[0].namespace} link add eth0 type veth peer name eth0 netns {hosts[1].namespace}")
    except subprocess.CalledProcessError as error:
        pytest.skip(f"requires permission to create network namespaces: {error.stderr.decode().strip()}")
    for host in hosts:
        run_ip(f"-n {host.namespace} address add {ADDRESSES[host.name]}/24 dev eth0")
        run_ip(f"-n {host.namespace} link set eth0 up")
        run_ip(f"-n {host.namespace} link set lo up")


@pytest.fixture
def hosts(tmp_path):
    if not shutil.which("ip"):
        pytest.skip("requires iproute2")
    hosts = [Host(name, tmp_path) for name in ADDRESSES]
    try:
        create_network(hosts)
        yield hosts
    finally:
        for host in hosts:
            host.destroy()


def get_documented_command(rank):
    """Return the `torchrun` command of the manual, adapted to two hosts."""
    match = re.search(r"^torchrun (.*?)\n```", MANUAL_PATH.read_text("utf-8"), re.S | re.M)
    arguments = match[1].replace("\\\n", " ")
    replacements = {"--nnodes 4": "--nnodes 2", "--node-rank 0": f"--node-rank {rank}", "FIRST-HOST": "first"}
    for old, new in replacements.items():
        assert old in arguments
        arguments = arguments.replace(old, new)
    return [sys.executable, "-m", "torch.distributed.run", *shlex.split(arguments)]


def test_documented_command_trains_on_two_hosts(hosts, corpus_file):
    for host in hosts:
        (host.directory / "corpus").mkdir()
        shutil.copy(corpus_file, host.directory / "corpus")
    launchers = [host.start_process([*get_documented_command(rank), "--dim", 16]) for rank, host in enumerate(hosts)]
    assert [launcher.wait(200) for launcher in launchers] == [0, 0], [host.read_log() for host in hosts]
    model = wordkin.load(hosts[0].directory / "model.wordkin")
    assert recovers_topics(model)
    assert model.settings["ranks"] == 2


def test_keepalive_tolerates_slow_rank_and_detects_lost_host(hosts, corpus_file):
    """Rank 0 times out after `KEEPALIVE_TIMEOUT`. Rank 1 has the default timeout of minutes, and is terminated."""
    arguments = "train", corpus_file, "-o", "m.wordkin", "--dim", 16, "--threads", 1, "--epochs", 100_000
    variables = {"MASTER_ADDR": "first", "MASTER_PORT": "29500", "WORLD_SIZE": "2"}
    first = hosts[0].start_process([sys.executable, "-c", CLI_WITH_SHORT_KEEPALIVE, *arguments], RANK="0", **variables)
    second = hosts[1].start_process([*COMMAND, *arguments], RANK="1", **variables)
    deadline = time.monotonic() + 200
    while "Epoch 1/" not in hosts[0].read_log():
        assert first.poll() is None, hosts[0].read_log()
        assert second.poll() is None, hosts[1].read_log()
        assert time.monotonic() < deadline, [host.read_log() for host in hosts]
        time.sleep(0.1)

    second.send_signal(signal.SIGSTOP)
    time.sleep(KEEPALIVE_TIMEOUT + 2)
    second.send_signal(signal.SIGCONT)
    assert first.poll() is None, hosts[0].read_log()

    run_ip(f"-n {hosts[1].namespace} link set eth0 down")
    assert first.wait(60) == 2
    assert "the network failed" in hosts[0].read_log()
    assert second.poll() is None, hosts[1].read_log()

    second.terminate()
    assert second.wait(30) == 128 + signal.SIGTERM
    assert "Traceback" not in hosts[1].read_log()
