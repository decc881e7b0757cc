"""Collective operations between the processes (ranks) that `torchrun` starts, or within a single process."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress
from datetime import timedelta
from typing import Any

import numpy as np

from wordkin.common.errors import WordkinError, format_option, import_optional, translate_errors
lazy from wordkin.compute import network

# One rank may read its corpus for much longer than another. TCP keepalive detects a lost host sooner.
_COLLECTIVE_TIMEOUT = timedelta(hours=6)
_RENDEZVOUS_TIMEOUT = timedelta(minutes=10)  # for all ranks to start and connect; the same as torchrun's
_POLL_INTERVAL = timedelta(seconds=0.2)  # Python handles signals only between two waits
_MAX_CAUSE_LENGTH = 200  # characters of a PyTorch error that a message quotes


class ProcessGroup:
    """The interface of a process group, and its implementation for a single process.

    Attributes:
        rank: The index of this process in the group.
        size: The number of ranks.
        local_size: The number of ranks that share this machine's CPUs.
    """

    rank = 0
    size = 1
    local_size = 1

    def all_gather(self, array: np.ndarray) -> list[np.ndarray]:
        """Return every rank's array, in rank order. The arrays may differ in their first dimension."""
        return [array]

    def broadcast(self, array: np.ndarray) -> np.ndarray:
        """Return rank 0's array. The other ranks pass an array of the same dtype and of any length."""
        return array

    def all_to_all(
        self, send_rows: np.ndarray, send_counts: list[int], receive_rows: np.ndarray, receive_counts: list[int]
    ) -> None:
        """Send a block of rows to each rank, and receive a block from each.

        Args:
            send_rows: The outgoing blocks, concatenated in rank order.
            send_counts: The number of rows to send to each rank.
            receive_rows: The buffer for the incoming blocks, which are concatenated in rank order.
            receive_counts: The number of rows to receive from each rank.
        """
        receive_rows[:] = send_rows

    def all_reduce_sum(self, *values: float) -> np.ndarray:
        """Return the sum of each value over all ranks."""
        return np.asarray(np.sum(self.all_gather(np.array(values)), axis=0))


SINGLE_PROCESS = ProcessGroup()


class _TorchProcessGroup(ProcessGroup):
    """A process group on `torch.distributed`. It sends raw arrays, because the object collectives use pickle."""

    def __init__(self, torch: Any, group: Any = None) -> None:
        self._torch = torch
        self._group = group  # None is the default group
        self.rank = torch.distributed.get_rank()
        self.size = torch.distributed.get_world_size()
        self.local_size = int(os.environ.get("LOCAL_WORLD_SIZE", "1"))

    def all_gather(self, array: np.ndarray) -> list[np.ndarray]:
        data = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
        lengths = self._gather_lengths(data)
        padded_length = max(*lengths, 1)
        buffers = self._gather_equal_shapes(np.pad(data, (0, padded_length - len(data))))
        return [
            buffer[:length].view(array.dtype).reshape(-1, *array.shape[1:])
            for buffer, length in zip(buffers, lengths, strict=True)
        ]

    def broadcast(self, array: np.ndarray) -> np.ndarray:
        length = self._gather_lengths(array)[0]
        buffer = np.array(array) if self.rank == 0 else np.empty(length, array.dtype)
        self._run_collective("broadcast", self._torch.from_numpy(buffer), 0)
        return buffer

    def all_to_all(
        self, send_rows: np.ndarray, send_counts: list[int], receive_rows: np.ndarray, receive_counts: list[int]
    ) -> None:
        receive_tensor = self._torch.from_numpy(receive_rows)
        send_tensor = self._torch.from_numpy(send_rows)
        self._run_collective("all_to_all_single", receive_tensor, send_tensor, receive_counts, send_counts)

    def _gather_lengths(self, array: np.ndarray) -> list[int]:
        return [int(length[0]) for length in self._gather_equal_shapes(np.array([len(array)]))]

    def _gather_equal_shapes(self, array: np.ndarray) -> list[np.ndarray]:
        buffers = [np.empty_like(array) for _ in range(self.size)]
        tensors = [self._torch.from_numpy(buffer) for buffer in buffers]
        self._run_collective("all_gather", tensors, self._torch.from_numpy(array))
        return buffers

    def _run_collective(self, name: str, *arguments: Any) -> None:
        """Call `torch.distributed.<name>`, and poll for its completion so that signals are still handled."""
        try:
            work = getattr(self._torch.distributed, name)(*arguments, group=self._group, async_op=True)
            while not work.is_completed():
                with suppress(RuntimeError):  # either a poll timeout, or an error that the final wait raises again
                    work.wait(_POLL_INTERVAL)
            work.wait()
        except RuntimeError as error:
            raise WordkinError(
                f"Rank {self.rank} lost another rank: either that rank exited (see its output), or the network failed. "
                f"Restart the run, with {format_option('resume', True)} if it wrote a checkpoint."
            ) from error


def get_world_size() -> int:
    """Return the number of processes that `torchrun` started, or 1 if it did not start this one."""
    if "RANK" not in os.environ:
        return 1
    return int(os.environ.get("WORLD_SIZE", "1"))


def _run_interruptibly[R](function: Callable[[], R], timeout: timedelta) -> R:
    """Run a function that blocks in native code on a daemon thread, so that this thread can handle signals."""
    future: Future[R] = Future()

    def set_future_result() -> None:
        try:
            future.set_result(function())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=set_future_result, daemon=True).start()
    return future.result(timeout.total_seconds())


def _connect_ranks(distributed: Any) -> network.GlooSockets:
    """Exchange addresses through the master host's store, and initialize Gloo on a reachable interface."""
    store, rank, world_size = next(distributed.rendezvous("env://", timeout=_COLLECTIVE_TIMEOUT))

    # torchrun's store outlives a restart, and a script may train several times, so each rendezvous has its own keys.
    restart_prefix = f"wordkin/{os.environ.get('TORCHELASTIC_RESTART_COUNT', '0')}"
    rendezvous_number = store.add(f"{restart_prefix}/rendezvous_count/{rank}", 1)
    store = distributed.PrefixStore(f"{restart_prefix}/{rendezvous_number}", store)

    store.set(f"address/{rank}", network.get_source_address(os.environ["MASTER_ADDR"]))
    source_addresses = [store.get(f"address/{peer_rank}").decode() for peer_rank in range(world_size)]

    previous_connections = network.get_tcp_connections()
    with network.use_gloo_interface(network.select_listen_address(rank, source_addresses)):
        distributed.init_process_group(
            "gloo", store=store, rank=rank, world_size=world_size, timeout=_COLLECTIVE_TIMEOUT
        )
    return network.GlooSockets(previous_connections)


@contextmanager
def _open_gloo_group(distributed: Any) -> Iterator[None]:
    try:
        sockets = _run_interruptibly(lambda: _connect_ranks(distributed), _RENDEZVOUS_TIMEOUT)
    except TimeoutError as error:
        raise WordkinError(
            f"The ranks did not connect within {_RENDEZVOUS_TIMEOUT.total_seconds():.0f} seconds. "
            "Check that all ranks were started, and that no firewall blocks connections between their hosts."
        ) from error
    except (RuntimeError, ValueError, OSError) as error:
        cause = str(error).partition("\n")[0][:_MAX_CAUSE_LENGTH]
        raise WordkinError(
            f"RANK and WORLD_SIZE are set, but the ranks cannot connect ({cause}). "
            "Start them with torchrun, or unset both variables to train in a single process."
        ) from error
    with closing(sockets):
        try:
            yield
        except BaseException:
            sockets.shutdown()
            raise
        finally:
            distributed.destroy_process_group()


@contextmanager
def _open_cpu_group(distributed: Any) -> Iterator[Any]:
    """Yield None if the default group can send CPU tensors. If it has only NCCL, yield a temporary Gloo group."""
    if "cpu:" in distributed.get_backend_config():
        yield None
        return
    with translate_errors(
        (RuntimeError, ValueError),
        "The script's process group has no CPU backend, and a Gloo group cannot be created",
        'Initialize it with the backend "cpu:gloo,cuda:nccl".',
    ):
        group = distributed.new_group(backend="gloo", timeout=_COLLECTIVE_TIMEOUT)
    try:
        yield group
    finally:
        distributed.destroy_process_group(group)


@contextmanager
def init_process_group(distributed: bool) -> Iterator[ProcessGroup]:
    """Yield the group of processes that the launcher started, or `SINGLE_PROCESS`.

    Args:
        distributed: Whether to use the launcher's ranks. They may have been started for other work.
    """
    if not distributed or get_world_size() == 1:
        yield SINGLE_PROCESS
        return
    torch = import_optional("torch", "Training on several ranks", "torch")
    if torch.distributed.is_initialized():  # by the user's script, which also destroys the group
        with _open_cpu_group(torch.distributed) as group:
            yield _TorchProcessGroup(torch, group)
        return
    with _open_gloo_group(torch.distributed):
        yield _TorchProcessGroup(torch)
