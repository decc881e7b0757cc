"""Network setup for distributed training: address selection, and detection of unreachable hosts.

Gloo, PyTorch's CPU backend, has two problems that this module works around. It listens on the address of the local
hostname, which Debian and Ubuntu resolve to 127.0.1.1, where no other host can reach it. And its single timeout
cannot distinguish a slow rank from an unreachable host.
"""

import ipaddress
import os
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import psutil

KEEPALIVE_TIMEOUT = 120  # seconds without a response before a host counts as lost; longer than a switch's restart
_KEEPALIVE_INTERVAL_COUNT = 4  # the timeout is one idle interval, plus one interval after each probe
_INTERFACE_VARIABLE = "GLOO_SOCKET_IFNAME"

type Connections = dict[int, socket.AddressFamily]  # by file descriptor


def get_source_address(host: str) -> str:
    """Return the local address on the route to `host`. Connecting a UDP socket selects a route and sends nothing."""
    candidates = socket.getaddrinfo(host, 1, type=socket.SOCK_DGRAM)
    for family, socket_type, _, _, destination in sorted(candidates):  # IPv4 first: all hosts must use one family
        with suppress(OSError), socket.socket(family, socket_type) as udp_socket:
            udp_socket.connect(destination)
            return str(udp_socket.getsockname()[0])
    raise OSError(f"there is no route to {host}")


def select_listen_address(rank: int, source_addresses: Sequence[str]) -> str:
    """Return an address of `rank` that all other ranks can reach.

    Args:
        rank: The rank of this process.
        source_addresses: Each rank's source address on its route to the master host. On the master host itself this
            may be a loopback address, in which case the route to a remote rank is used instead.
    """
    external_addresses = [address for address in source_addresses if not ipaddress.ip_address(address).is_loopback]
    local_address = source_addresses[rank]
    if local_address in external_addresses or not external_addresses:
        return local_address
    return get_source_address(external_addresses[0])


def _find_interface(address: str) -> str | None:
    for name, entries in psutil.net_if_addrs().items():
        if any(entry.address == address for entry in entries):
            return str(name)
    return None


@contextmanager
def use_gloo_interface(address: str) -> Iterator[None]:
    """Make Gloo use the network interface of `address` inside the block, unless the user has set an interface."""
    interface = _find_interface(address)
    if _INTERFACE_VARIABLE in os.environ or interface is None:
        yield
        return
    os.environ[_INTERFACE_VARIABLE] = interface
    try:
        yield
    finally:
        del os.environ[_INTERFACE_VARIABLE]


def get_tcp_connections() -> Connections:
    """Return the TCP connections of this process. The result is empty on Windows, which reports no descriptors."""
    return {
        connection.fd: connection.family
        for connection in psutil.Process().net_connections("tcp")
        if connection.raddr and connection.fd >= 0
    }


def _enable_keepalive(tcp_socket: socket.socket) -> None:
    """Enable TCP keepalive. The peer's operating system answers the probes, however busy its rank is."""
    interval = KEEPALIVE_TIMEOUT // _KEEPALIVE_INTERVAL_COUNT
    options = {
        "TCP_KEEPIDLE": interval,
        "TCP_KEEPALIVE": interval,  # macOS's name for TCP_KEEPIDLE
        "TCP_KEEPINTVL": interval,
        "TCP_KEEPCNT": _KEEPALIVE_INTERVAL_COUNT - 1,
        "TCP_USER_TIMEOUT": 1000 * KEEPALIVE_TIMEOUT,  # no probes are sent while data is unacknowledged
    }
    tcp_socket.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, True)
    for name, value in options.items():
        if hasattr(socket, name):
            tcp_socket.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)


class GlooSockets:
    """Duplicates of Gloo's sockets, with keepalive enabled.

    Gloo does not expose its sockets, so they are identified as the connections that appeared during its setup.

    Args:
        previous_connections: The result of `get_tcp_connections` before Gloo connected.
    """

    def __init__(self, previous_connections: Connections) -> None:
        self._sockets = []
        for descriptor, family in get_tcp_connections().items() - previous_connections.items():
            with suppress(OSError):  # the connection has since been closed
                duplicate = socket.fromfd(descriptor, family, socket.SOCK_STREAM)
                self._sockets.append(duplicate)
                _enable_keepalive(duplicate)

    def shutdown(self) -> None:
        """Make pending collectives fail immediately. Gloo would otherwise block the process's exit until they end."""
        for tcp_socket in self._sockets:
            with suppress(OSError):  # the peer has already disconnected
                tcp_socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        for tcp_socket in self._sockets:
            tcp_socket.close()
