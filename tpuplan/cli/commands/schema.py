import click

from tpuplan.cli import output
from tpuplan.cli.exit_codes import framed
from tpuplan.cli.help_sections import SectionedCommand
from tpuplan.files.schemas import schema_text
from tpuplan.reading.kinds import KINDS


@click.command("schema", cls=SectionedCommand)
@click.argument("kind", type=click.Choice(list(KINDS), case_sensitive=False))
@framed()
def command(kind: str, form: str) -> None:
    """Print the JSON Schema of a file format, for an editor or a validator.

    \b
    Example:
      tpuplan schema fleet > fleet.schema.json
    """
    output.write(schema_text(kind))
