"""PyTorch's execution environment: the device, the thread count, the random state and the default modes."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch

from wordkin.common.errors import WordkinError, format_option, format_value
from wordkin.compute.thread_pool import get_cpu_count

_MAX_CAUSE_LENGTH = 100  # characters of PyTorch's error message

_state_lock = threading.RLock()  # the random state, the thread count and the default dtype are process-wide


def resolve_device(device: str | None) -> str:
    """Return `device` after testing it, or the best available device for None and "auto".

    Raises:
        WordkinError: PyTorch cannot compute on `device`.
    """
    if device is None or device == "auto":
        if torch.cuda.is_available():
            return "cuda"
        return "mps" if torch.backends.mps.is_available() else "cpu"
    try:
        torch.ones(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError, TypeError) as error:
        cause = str(error).partition("\n")[0][:_MAX_CAUSE_LENGTH]
        raise WordkinError(
            f"{format_option('device')} {format_value(device)} is not available ({cause}). "
            f"Pass {format_option('device', 'cpu')}, or omit it."
        ) from error
    return str(device)


@contextmanager
def use_torch_defaults() -> Iterator[None]:
    """Suspend the caller's `no_grad`, `inference_mode`, autocast, default dtype and default device.

    The caller's random state is restored on exit. Only one thread at a time is inside the block.
    """
    with ExitStack() as stack:
        stack.enter_context(_state_lock)
        stack.enter_context(torch.random.fork_rng(devices=[]))
        stack.enter_context(torch.inference_mode(False))
        stack.enter_context(torch.enable_grad())
        for device_type in "cpu", "cuda", "mps":
            if torch.is_autocast_enabled(device_type):
                stack.enter_context(torch.autocast(device_type, enabled=False))
        if torch.get_default_device().type != "cpu":  # this context slows every call, so it is not entered needlessly
            stack.enter_context(torch.device("cpu"))
        stack.callback(torch.set_default_dtype, torch.get_default_dtype())
        torch.set_default_dtype(torch.float32)
        yield


@contextmanager
def isolate_torch_state(seed: int, thread_count: int) -> Iterator[None]:
    """Like `use_torch_defaults`, and also set PyTorch's CPU seed and thread count inside the block."""
    with use_torch_defaults():
        original_thread_count = torch.get_num_threads()
        torch.set_num_threads(min(thread_count, get_cpu_count()))
        torch.default_generator.manual_seed(seed)
        try:
            yield
        finally:
            torch.set_num_threads(original_thread_count)
