"""Plan slices and switch programs for optically reconfigurable ML supercomputers.

The names in `__init__.pyi` are the public API; docs/python-api.md describes them.
"""

import lazy_loader

__version__ = "2.0.0"
# Each is loaded on first use, so that `tpuplan --help` pays for none of them.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
