"""Results as CSV, in which a user's text can never become a formula."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence


def csv_text(records: Sequence[Mapping[str, object]]) -> str:
    """A row a record. Nested keys are joined: `ocs_goodput`."""
    rows = [dict(_flat(record, "")) for record in records]
    columns = dict.fromkeys(column for row in rows for column in row)
    return csv_rows(list(columns), ([row.get(column) for column in columns] for row in rows))


def csv_rows(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(header)
    writer.writerows([_as_text(cell) for cell in row] for row in rows)
    return stream.getvalue()


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@")) else cell


def _flat(record: Mapping[str, object], prefix: str) -> Iterable[tuple[str, object]]:
    for key, value in record.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{key}_")
        elif value is not None:
            yield prefix + key, value
