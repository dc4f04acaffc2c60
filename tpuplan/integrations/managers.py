"""The systems that a pod's `managed` may name."""

from tpuplan.integrations.gke.rules import GKE

MANAGERS = {manager.name: manager for manager in (GKE,)}
