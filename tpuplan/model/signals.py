"""Handling signals in another way for a while."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any


@contextmanager
def handling(handler: Any, *numbers: int) -> Iterator[None]:
    """It does nothing outside the main thread, which alone gets signals."""
    with ExitStack() as stack:
        for number in numbers if threading.current_thread() is threading.main_thread() else ():
            stack.callback(signal.signal, number, signal.signal(number, handler))
        yield
