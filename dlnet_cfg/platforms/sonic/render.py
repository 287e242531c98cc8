"""A file for `config load`, which merges it into CONFIG_DB."""

import json

from dlnet_cfg.fabric.names import natural
from dlnet_cfg.fabric.origin import Origin
from dlnet_cfg.fabric.settings import Ports
from dlnet_cfg.fabric.topology import Device
from dlnet_cfg.platforms import telemetry, templates
from dlnet_cfg.platforms.sonic import gnmi, models, target
from dlnet_cfg.platforms.sonic.tree import Config, Tables


def render(device: Device, settings: Ports) -> dict[str, str]:
    is_dynamic = device.hardware is not None and models.is_dynamic(device.hardware)
    blank: Tables = {"DEVICE_METADATA": {"localhost": {"buffer_model": "dynamic" if is_dynamic else "traditional"}}}
    tables = target.tables(Config(blank, Origin(device.name)), device, settings, {})
    tables |= gnmi.tables(telemetry.asked(settings.values()))
    layout = {
        json.dumps(table): {
            json.dumps(key): [
                (json.dumps(name), json.dumps(rows[key][name])) for name in sorted(rows[key], key=natural)
            ]
            for key in sorted(rows, key=natural)
        }
        for table, rows in sorted(tables.items())
        if table not in blank
    }
    return {f"{device.name}.json": templates.render("sonic/config_db.json.j2", tables=layout)}
