"""A command's options under headings, with the everyday ones first."""

from collections import defaultdict

import click

EVERYDAY = "Options"


def sections(context: click.Context) -> dict[str, list[click.Option]]:
    """Those under no heading come first, and then each heading in the order of its first option."""
    found = defaultdict[str, list[click.Option]](list, {EVERYDAY: []})
    for param in context.command.get_params(context):
        if isinstance(param, click.Option):
            found[getattr(param, "heading", "") or EVERYDAY].append(param)
    return found


class SectionedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, options in sections(ctx).items():
            with formatter.section(heading):
                formatter.write_dl([row for o in options if (row := o.get_help_record(ctx))])
