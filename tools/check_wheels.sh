#!/usr/bin/env bash
# Fails unless every runtime dependency, at its locked version, has a wheel for each system and Python that we name.
# Further files of requirements may be given as arguments.
set -euo pipefail
cd "$(dirname "$0")/.."
export MACOSX_DEPLOYMENT_TARGET=15.0
status=0
for platform in x86_64-manylinux_2_36 aarch64-manylinux_2_36 aarch64-apple-darwin; do
  for python in 3.11 3.12 3.13 3.14; do
    if ! .venv/bin/uv pip compile --quiet --only-binary :all: --python-platform "$platform" --python-version "$python" \
      --constraint requirements.lock pyproject.toml "$@" > /dev/null; then
      echo "A dependency has no wheel for Python $python on $platform." >&2
      status=1
    fi
  done
done
exit "$status"
