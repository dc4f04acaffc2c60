"""The error of a parser, which does not know where its text came from."""


class BadValue(ValueError):
    """A value that cannot be used. Whoever knows where it came from adds the place."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
