"""Runs at chosen times, which are hours from one moment, and fleets with maintenance."""

from datetime import UTC, datetime, timedelta

from tests.support import allocate, dump, read, run_json

ZERO = datetime(2030, 1, 1, tzinfo=UTC)


def at(hours):
    return (ZERO + timedelta(hours=hours)).strftime("%Y-%m-%dT%H:%M:%SZ")


def allocate_at(hours, *slices, flags="", code=0):
    return allocate(*slices, flags=f"--now {at(hours)} {flags}", code=code)


def status_at(hours, flags=""):
    return run_json("status fleet.yaml --now", at(hours), flags)


def window(parts, start, hours):
    return {"parts": parts.split(), "from": at(start), "for": f"{hours}h"}


def campaign(parts, by, hours=1, **keys):
    return {"parts": parts.split(), "by": at(by), "for": f"{hours}h", **keys}


def plan_work(*entries, path="fleet.yaml"):
    dump(path, read(path) | {"maintenance": list(entries)})


def events(result):
    return {event["slice"]: event["event"] for event in result["events"]}


def running(result):
    return {entry["name"]: entry["cubes"] for entry in result["slices"]}
