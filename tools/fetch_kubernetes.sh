#!/usr/bin/env bash
# Puts kube-apiserver and etcd in build/kubernetes, for the tests in tests/cluster.
set -euo pipefail
cd "$(dirname "$0")/.."
prefix="$PWD/build/kubernetes"

[ -x "$prefix/bin/kube-apiserver" ] && [ -x "$prefix/bin/etcd" ] && exit 0
installer=$(command -v micromamba || command -v conda || true)
if [ -z "$installer" ]; then
    echo "Neither micromamba nor conda is here, so the tests on a real API server are skipped."
    exit 0
fi
rm -rf "$prefix"
"$installer" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    'kubernetes-server=1.34' etcd ||
    echo "The API server could not be fetched, so the tests on it are skipped."
