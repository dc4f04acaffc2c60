"""The commands that we suggest, as whole lines for a shell."""

import shlex
from dataclasses import dataclass


@dataclass(frozen=True)
class Commands:
    """For the files and the time of the run that suggests them."""

    fleet: str | None = None  # None for one that came from no file
    plan: str | None = None
    now: str | None = None
    state: str | None = None

    def mark(self, state: str, *parts: str) -> str:
        guard = ["--"] * any(part.startswith("-") for part in parts)
        return self._line("mark", state, *guard, *parts)

    def allocate(self, *flags: str) -> str:
        out = ["--out", *self._folder] if self._folder else []
        return self._line("allocate", *out, *flags, *(["--now", self.now] if self.now else ()))

    def apply(self) -> str:
        return self._line("apply", *self._folder, *(["--state", self.state] if self.state else ()))

    def verify(self) -> str:
        return self._line("verify", *(self._folder or ["plan"]))

    def status(self, *flags: str) -> str:
        return self._line("status", *self._folder, *flags)

    @property
    def _folder(self) -> list[str]:
        return [] if self.plan in (None, "plan") else [_as_path(self.plan or "")]

    def _line(self, command: str, *words: str) -> str:
        return shlex.join(["tpuplan", command, _as_path(self.fleet or "FLEET"), *words])


def _as_path(text: str) -> str:
    return "./" * text.startswith("-") + text
