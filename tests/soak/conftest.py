from collections import Counter

from tests.cluster.conftest import api_server  # noqa: F401


def pytest_terminal_summary(terminalreporter):
    tally = Counter()
    for report in terminalreporter.stats.get("passed", ()):
        tally.update(dict(report.user_properties).get("soak", {}))
    if tally:
        steps, on_server = tally.pop("steps"), tally.pop("steps on the API server", 0)
        terminalreporter.write_line(
            f"Soak: {steps:,} steps passed, {on_server:,} on the API server."
        )
        for what, count in sorted(tally.items()):
            terminalreporter.write_line(f"{count:>9,} {what}")
