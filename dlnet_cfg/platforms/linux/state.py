"""A host in its own terms, as far as every NIC family has the same."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Generic, TypeVar

from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.topology import Attachment
from dlnet_cfg.fabric.values import Duplex
from dlnet_cfg.platforms.linux import rdma
from dlnet_cfg.platforms.linux.bundle import Installed
from dlnet_cfg.platforms.linux.environment import Environment
from dlnet_cfg.platforms.linux.links import Links
from dlnet_cfg.platforms.linux.qos import Qos
from dlnet_cfg.platforms.linux.tuning import Tuning


@dataclass(frozen=True, slots=True, kw_only=True)
class LinuxNic:
    port: str
    identity: rdma.Identity
    qos: Qos
    pause: Duplex | None
    attachment: Attachment = field(repr=False)
    # Why each part is missing, should it be: mtu, pause, dcbx, app, ets, pfc, tos, environment, and the family's own.
    reasons: Mapping[str, str] = field(repr=False, compare=False)
    unusable: str | None = None  # why nothing at all is known
    # Never set by us, and not shown until the module is loaded, so it stays out of the digest.
    roce_version: int | None = field(default=None, repr=False)

    @property
    def tos_path(self) -> str:
        return rdma.tos_path(self.identity.rdma or self.port)


N_co = TypeVar("N_co", bound=LinuxNic, covariant=True)


@dataclass(frozen=True, slots=True, kw_only=True)
class LinuxHost(Generic[N_co]):
    """What its repr shows is configuration, and goes into the digest."""

    nics: Mapping[str, N_co]
    links: Links
    numbers: Mapping[str, int]  # sysfs, debugfs and configfs, by path; the ports of a bond may share some
    environment: Environment
    installed: Installed | None
    lldpad: bool | None
    tuning: Tuning | None = field(repr=False)  # in the digest only where it was read
    rdma_cm_loaded: bool = field(repr=False)
    rdma_cm_open: frozenset[str] = field(repr=False)  # the devices whose configfs folder someone has left
    origins: Mapping[str, Origin] = field(repr=False, compare=False)  # by path, and `lldpad`, `pause.PORT`, `mode.PORT`


H = TypeVar("H", bound=LinuxHost[Any])


def parts(common: LinuxNic | LinuxHost[Any], **changes: object) -> dict[str, Any]:
    """The arguments with which a family's own class starts from the common one."""
    return {each.name: getattr(common, each.name) for each in fields(common)} | changes
