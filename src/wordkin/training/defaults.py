"""Functions that the methods use to derive default settings from the size of a corpus.

docs/methods.md lists the resulting values and the corpora that they were tuned on.
"""

import math
from collections.abc import Mapping

import numpy as np

from wordkin.common.options import RuntimeOptions
from wordkin.compute.thread_pool import get_cpu_count
from wordkin.training.base import RuntimeSettings

_DEFAULT_SEED = 1
# Each fills whole cache lines. There are few of them, because the kernels are compiled once per dimension.
_DEFAULT_DIMS = 16, 32, 64, 128, 192, 304


def get_runtime_settings(options: RuntimeOptions, local_rank_count: int = 1) -> RuntimeSettings:
    """Resolve `seed` and `threads`. By default, the `local_rank_count` ranks on this machine split its CPUs."""
    seed = options.get("seed")
    default_threads = max(1, get_cpu_count() // local_rank_count)
    return RuntimeSettings(
        seed=_DEFAULT_SEED if seed is None else seed,
        threads=options.get("threads") or default_threads,
    )


def interpolate_by_corpus_size(token_count: int, values_by_size: Mapping[float, float]) -> float:
    """Interpolate between values tuned at increasing corpus sizes, on a log-log scale and without extrapolating."""
    log_sizes = np.log(list(values_by_size))
    log_values = np.log(list(values_by_size.values()))
    return math.exp(np.interp(math.log(token_count), log_sizes, log_values))


def round_to_one_digit(value: float) -> float:
    """Round to one significant digit."""
    return float(f"{value:.1g}")


def choose_dim_by_corpus_size(token_count: int, dims_by_size: Mapping[float, float]) -> int:
    """Return the default dimension that is closest, by ratio, to the interpolated one."""
    target_dim = interpolate_by_corpus_size(token_count, dims_by_size)
    return min(_DEFAULT_DIMS, key=lambda dim: abs(math.log(dim / target_dim)))
