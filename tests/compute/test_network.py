"""The selection of the address and the interface that Gloo listens on."""

import os

from wordkin.compute import network


def test_ranks_on_one_host_listen_on_loopback():
    address = network.get_source_address("localhost")
    assert address == "127.0.0.1"
    assert network.select_listen_address(1, [address, address]) == "127.0.0.1"


def test_gloo_interface_is_set_temporarily(monkeypatch):
    monkeypatch.delenv("GLOO_SOCKET_IFNAME", raising=False)
    with network.use_gloo_interface("127.0.0.1"):
        assert os.environ["GLOO_SOCKET_IFNAME"].lower().startswith("lo")
    assert "GLOO_SOCKET_IFNAME" not in os.environ


def test_gloo_interface_set_by_user_takes_precedence(monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "ib0")
    with network.use_gloo_interface("127.0.0.1"):
        assert os.environ["GLOO_SOCKET_IFNAME"] == "ib0"
