"""A process group that the user's script has initialized."""

import numpy as np
lazy import torch

from tests.helpers import requires_package
from wordkin.compute import process_group

pytestmark = requires_package("torch")


def test_group_without_cpu_backend_gets_a_gloo_group(monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    monkeypatch.setattr(process_group, "get_world_size", lambda: 2)
    torch.distributed.init_process_group("cuda:gloo", store=torch.distributed.HashStore(), rank=0, world_size=1)
    try:
        with process_group.init_process_group(distributed=True) as group:
            np.testing.assert_array_equal(group.all_reduce_sum(1, 2), [1, 2])
        assert torch.distributed.is_initialized()
    finally:
        torch.distributed.destroy_process_group()
