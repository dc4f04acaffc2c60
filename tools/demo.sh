#!/usr/bin/env bash
# From a plan to switches, through a dead host, and back to no drift. The switches are emulated.
set -euo pipefail
tpuplan=$1 work=build/demo
rm -rf "$work" && mkdir -p "$work"

step() { printf '\n$ tpuplan %s\n' "$*"; "$tpuplan" "$@"; }

"$tpuplan" emulate topologies/v4-pod.yaml --write-fleet "$work/fleet.yaml" >/dev/null &
emulator=$!
trap 'kill "$emulator" 2>/dev/null; wait "$emulator" 2>/dev/null || true' EXIT
until [ -s "$work/fleet.yaml" ]; do kill -0 "$emulator"; sleep 0.1; done

# A rehearsal may not change the real plan, so it makes its own. `make demo` has just shown the same.
step allocate "$work/fleet.yaml" topologies/production-mix.yaml --out "$work/plan" | sed -n '1,2p;$p'
step apply "$work/fleet.yaml" "$work/plan" --yes
step mark "$work/fleet.yaml" failed east/c1/h5 --note "for the demo"
step allocate "$work/fleet.yaml" --out "$work/plan" -m "a dead host"
step apply "$work/fleet.yaml" "$work/plan" --yes
step drift "$work/fleet.yaml" "$work/plan"
