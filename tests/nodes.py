"""Kubernetes node lists, as `kubectl get nodes -o json` gives them."""

import json

from tests.support import write

PREFIX = "cloud.google.com/"


def node(cube, number, block="block-a"):
    labels = {
        "gke-tpu-accelerator": "tpu7x",
        "gce-topology-block": block,
        "gke-tpu-partition-4x4x4-id": cube,
        "gke-tpu-partition-4x4x4-state": "HEALTHY",
    }
    return {
        "kind": "Node",
        "metadata": {
            "name": f"{cube}-n{number}",
            "labels": {PREFIX + k: v for k, v in labels.items()},
        },
        "spec": {},
        "status": {
            "allocatable": {"google.com/tpu": "4"},
            "conditions": [{"type": "Ready", "status": "True"}],
        },
    }


def cluster(*cubes):
    return {cube: [node(cube, number) for number in range(16)] for cube in cubes}


def label(nodes, key, value):
    for each in nodes:
        each["metadata"]["labels"][PREFIX + key] = value


def save(cubes, path="nodes.json"):
    items = [{"metadata": {"name": "cpu-1"}}, *(each for nodes in cubes.values() for each in nodes)]
    return write(path, json.dumps({"kind": "List", "items": items}, indent=4))
