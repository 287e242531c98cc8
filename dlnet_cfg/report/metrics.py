"""An audit for node_exporter's textfile collector. Labels hold no message, port or setting, so they stay bounded."""

from collections import Counter
from collections.abc import Mapping

from prometheus_client import CollectorRegistry, Gauge, generate_latest

from dlnet_cfg.drift.compare import Status
from dlnet_cfg.fabric.finding import Severity
from dlnet_cfg.workflows.audit.entry import Kind
from dlnet_cfg.workflows.audit.run import Audit


def render(audit: Audit, exit_code: int) -> str:
    registry, verdict, news = CollectorRegistry(), audit.verdict, audit.news
    scope = {"fabric": audit.fabric.name} | ({"limit": ",".join(audit.limit)} if audit.skipped else {})

    def labelled(name: str, meaning: str, labels: tuple[str, ...], values: Mapping[tuple[str, ...], float]) -> None:
        gauge = Gauge(f"dlnet_audit_{name}", meaning, (*scope, *labels), registry=registry)
        for words, value in values.items():
            gauge.labels(*scope.values(), *words).set(value)

    def single(name: str, meaning: str, value: float) -> None:
        labelled(name, meaning, (), {(): value})

    single("last_run_timestamp_seconds", "When the last audit that finished began.", audit.started.timestamp())
    single("duration_seconds", "How long it took.", round(audit.seconds, 3))
    single("exit_code", "0 is clean, 1 is drift or errors, and 3 is something unread.", exit_code)

    statuses = Counter(device.status for device in verdict.drift.values())
    by_status: dict[tuple[str, ...], float] = {(status.value,): statuses[status] for status in Status}
    labelled("devices", "Managed devices, by status.", ("status",), by_status | {("skipped",): audit.skipped})
    labelled(
        "device_reachable",
        "Whether the device could be read.",
        ("device",),
        {(name,): device.failure is None for name, device in verdict.drift.items()},
    )

    found = Counter((entry.kind, entry.finding.severity) for entry in verdict.entries)
    labelled(
        "findings",
        "Findings, by kind and severity.",
        ("kind", "severity"),
        {(kind.value, each.value): found[kind, each] for kind in Kind for each in (Severity.ERROR, Severity.WARNING)},
    )
    ages = Counter(age.is_new for age in news.ages.values())
    states = {"new": ages[True], "ongoing": ages[False], "resolved": len(news.resolved)}
    states["unverified"] = len(news.unverified)
    labelled("history", "Findings, against the run before.", ("state",), {(state,): states[state] for state in states})

    # A device that stops answering has not been mended, so its alert must not end.
    costs = (*(each.lossy_pairs for each in verdict.entries), *(each.lossy_pairs for each in news.unverified))
    lossy = [pairs for pairs in costs if pairs is not None]
    single("lossy_drifts", "Drifts that have made RoCE lossy, and were not seen to end.", len(lossy))
    single("lossy_nic_pairs", "NIC pairs that the costliest drift has made lossy.", max(lossy, default=0))
    single("rules_not_checked", "Rules that lacked an input.", len({each.rule for each in verdict.not_checked}))
    single("webhook_undelivered_events", "Changes that the webhook has yet to take.", audit.undelivered)
    return generate_latest(registry).decode()
