"""Options that several commands share."""

from pathlib import Path

from tpuplan.cli.flags import PATH, Decorator, choice, option, together, whole
from tpuplan.model.scenario import Queue

estimate_option = option(
    "--host-availability A", "For each slice's estimates, in place of the fleet's `reliability`."
)
state_option = option(
    "--state DIR",
    "The state that `apply` keeps.  [default: $TPUPLAN_STATE, or applied/ in the plan]",
    PATH,
)


queue_option = option(
    "--queue",
    "Who may pass a blocked job. With easy, any that does not delay it; priority, its equals; "
    "greedy, all; backfill, any of the next few that ends in time; fifo, none.",
    choice(Queue),
    default=Queue.EASY.value,
)
now_option = option("--now TIME", "Take this for the time, such as 2027-01-05T06:00Z.")
message_option = option("-m --message TEXT", "Why, for the history.", default="")


def column_option(sheet: str, fields: str) -> Decorator:
    return option("--column FIELD=HEADING...", f"The column of {sheet} that gives {fields}.")


def all_option(things: str) -> Decorator:
    return option("--all", f"List every {things}, however many there are.", key="everything")


trace_options = together(
    column_option(
        "--jobs", "arrival, duration, start, end, shape, chips, nodes, priority or count"
    ),
    option("--chips-per-node N", "For jobs that are sized in nodes.  [default: 4]", whole(1, 4096)),
)


def plan_here() -> Path | None:
    """The default plan folder, for a command that can do without one. A damaged plan counts."""
    folder = Path("plan")
    return folder if any((folder / name).exists() for name in ("plan.yaml", "switches")) else None
