"""Files that need no planning: starters, and a command's own output."""

from tpuplan.files.starter import write_starter
from tpuplan.files.writing.atomic import write_file

__all__ = ["write_file", "write_starter"]
