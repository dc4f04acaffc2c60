"""The options for faults and costs, which every estimate shares."""

from tpuplan.api.settings import COSTS, flag
from tpuplan.cli.flags import PATH, Decorator, option, under, whole
from tpuplan.model.reliability import PARTS

_NOUNS = {"cube": "whole cube"}
_KEYS = {
    "mtbf T": "The mean time that a {} works, such as 99d.",
    "mttr T": "The mean time to mend a {}.  [default: 30h]",
    "availability A": "The share of time that a {} is up, in place of its MTTR.",
}


def reliability_options(*, many_hosts: bool = False) -> Decorator:
    """With `many_hosts`, --host-availability may be repeated."""
    return under(
        "Faults and costs",
        *(
            option(
                f"--{part}-{key}" + "..." * (many_hosts and (part, key[0]) == ("host", "a")),
                text.format(_NOUNS.get(part, part)),
            )
            for part in PARTS
            for key, text in _KEYS.items()
        ),
        option(
            "--published-rates MTTR",
            "Hosts, links and switches fail at the published rates, and take this long to mend. "
            "With 30h that is the default, unless the fleet or a flag gives any faults.",
        ),
        option(
            "--fault-trace PATH",
            "Your own faults: a plan folder, `sacctmgr show event`, a sheet or a JSON list.",
            PATH,
        ),
        option(
            "--fault-column FIELD=HEADING...", "The column of it that gives part, start or end."
        ),
        option(
            "--trace-servers N",
            "The hosts that it covers, if they are not the fleet's.  [default: 400 for JSON]",
            whole(1, 10**7),
        ),
        option("--no-faults", "Nothing fails, and no job takes checkpoints."),
        *(option(f"{flag(name)} T", text) for name, text in COSTS.items()),
    )
