"""Where the coordinator is, and which of this host's addresses its ranks listen on."""

import os
import re
import socket
from typing import NamedTuple

from hcclsim._data.usage import UsageError


class UnknownHost(UsageError):
    """Its name may resolve once the coordinator's container has started."""


class Endpoint(NamedTuple):
    host: str
    port: int

    @classmethod
    def parse(cls, text: str, flag: str) -> "Endpoint":
        match = re.fullmatch(
            r"\[([0-9a-fA-F:.]+)\]:([0-9]{1,5})|([\w.-]+):([0-9]{1,5})", text.strip()
        )
        if not match or int(match[2] or match[4]) > 65535:
            raise UsageError(f"{flag} must be HOST:PORT, such as 127.0.0.1:7600, not {text!r}")
        return cls(match[1] or match[3], int(match[2] or match[4]))

    def resolved(self) -> "Endpoint":
        try:
            found = socket.getaddrinfo(self.host, self.port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            raise UnknownHost(f"cannot find the host {self.host!r}") from None
        return Endpoint(str(min(found, key=lambda each: each[0])[4][0]), self.port)  # IPv4 first

    @property
    def family(self) -> socket.AddressFamily:
        return socket.AF_INET6 if ":" in self.host else socket.AF_INET

    @property
    def url(self) -> str:
        """Port 0 lets the system choose."""
        return f"tcp://{self._bracketed_host}:{self.port or '*'}"

    @property
    def _bracketed_host(self) -> str:
        return f"[{self.host}]" if ":" in self.host else self.host

    def __str__(self) -> str:
        return f"{self._bracketed_host}:{self.port}"


def listening_address(coordinator: Endpoint) -> Endpoint:
    """The one address that ranks listen on, never a wildcard. `coordinator` must be resolved."""
    if host := os.environ.get("HCCL_IF_IP", "").strip():
        return _own(Endpoint(host, 0))
    if names := os.environ.get("HCCL_SOCKET_IFNAME", "").strip():
        return Endpoint(_address_of_interface(names, coordinator.family), 0)
    with socket.socket(coordinator.family, socket.SOCK_DGRAM) as probe:
        try:
            probe.connect(coordinator)  # This only looks up the route, and sends nothing.
        except OSError as error:
            raise UnknownHost(f"there is no route to {coordinator}: {error.strerror}") from None
        return Endpoint(probe.getsockname()[0], 0)


def _own(endpoint: Endpoint) -> Endpoint:
    try:
        if not any(socket.inet_pton(endpoint.family, endpoint.host)):
            raise OSError
        with socket.socket(endpoint.family, socket.SOCK_DGRAM) as probe:
            probe.bind(endpoint)
    except OSError:
        raise UsageError(
            f"HCCL_IF_IP is {endpoint.host!r}, which is no address of this host"
        ) from None
    return endpoint


def _address_of_interface(setting: str, family: socket.AddressFamily) -> str:
    """`eth,enp` are prefixes, `=eth0` is exact, and a leading `^` excludes instead."""
    import ifaddr

    excludes, exact = setting.startswith("^"), setting.lstrip("^").startswith("=")
    names = [name.strip() for name in setting.lstrip("^=").split(",")]
    candidates = []
    for adapter in ifaddr.get_adapters():
        matches = [
            adapter.name == name if exact else adapter.name.startswith(name) for name in names
        ]
        if any(matches) != excludes:
            # Loopback comes last, and the others in the order of their names in the setting.
            order = adapter.name == "lo", matches.index(True) if any(matches) else 0
            candidates += [
                (order, ip.ip if isinstance(ip.ip, str) else ip.ip[0])
                for ip in adapter.ips
                if ip.is_IPv6 == (family is socket.AF_INET6)
            ]
    if not candidates:
        raise UsageError(f"HCCL_SOCKET_IFNAME is {setting!r}, but no such interface has an address")
    _, address = min(candidates, key=lambda candidate: candidate[0])
    return address
