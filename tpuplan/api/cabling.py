"""The fibre list that installers work from."""

from tpuplan.fabric.cabling import fibres

__all__ = ["fibres"]
