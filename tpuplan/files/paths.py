"""A path, as a caller of the API may give it."""

from os import PathLike

PathText = str | PathLike[str]
