"""A device as a plan stores it, so that a rollback needs no intent."""

from typing import Self

from pydantic import BaseModel, ConfigDict, model_validator

from dlnet_cfg import platforms
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.topology import Attachment, Cable, Device, Hardware, Port, Role

_ORIGIN = Origin("the plan")


class PortRecord(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    hardware: int  # a place in the device's list
    attachment: Attachment
    speed: int | None
    length: float | None
    peer: str | None  # the device at the other end


class DeviceRecord(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    role: Role
    hardware: tuple[Hardware, ...]  # the device's own first
    vtep: str | None
    ports: dict[str, PortRecord]
    tuned: bool = False

    @classmethod
    def of(cls, device: Device) -> Self:
        owners: list[Device | Port] = [device, *device.ports.values()]
        kinds = list(dict.fromkeys(owner.hardware for owner in owners if owner.hardware))
        ports = {
            name: PortRecord(
                hardware=kinds.index(port.hardware) if port.hardware else 0,
                attachment=port.attachment,
                speed=port.cable.speed,
                length=port.cable.length,
                peer=port.peer.device.name if port.peer else None,
            )
            for name, port in device.ports.items()
        }
        return cls(role=device.role, hardware=tuple(kinds), vtep=device.vtep, ports=ports, tuned=device.tuned)

    @model_validator(mode="after")
    def _can_be_restored(self) -> Self:
        if not {0, *(port.hardware for port in self.ports.values())}.issubset(range(len(self.hardware))):
            raise ValueError("it lacks hardware that it refers to")
        if any(each.platform not in platforms.NAMES for each in self.hardware):
            raise ValueError("it is of an unknown platform")
        return self

    @property
    def neighbours(self) -> set[str]:
        return {port.peer for port in self.ports.values() if port.peer}

    def restored(self, name: str) -> Device:
        """The device alone, which is all that a platform needs: its ports have no peers."""
        device = Device(name, self.role, self.hardware[0], _ORIGIN, vtep=self.vtep, tuned=self.tuned)
        for index, (port, record) in enumerate(self.ports.items()):
            cable = Cable(_ORIGIN, record.speed, record.length)
            device.ports[port] = Port(index, device, port, self.hardware[record.hardware], cable, record.attachment)
        return device
