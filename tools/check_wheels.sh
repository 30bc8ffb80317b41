#!/usr/bin/env bash
# Fails unless every runtime dependency, at its locked version, has a wheel for each system and Python that we name.
# Further files of requirements may be given as arguments.
set -euo pipefail
cd "$(dirname "$0")/.."
export MACOSX_DEPLOYMENT_TARGET=15.0

resolve() {
  .venv/bin/uv pip compile --quiet --only-binary :all: --python-platform "$1" --python-version "$2" \
    --constraint requirements.lock pyproject.toml "${@:3}" > /dev/null && return
  echo "The dependencies cannot be installed from wheels for Python $2 on $1." >&2
  return 1
}

# Side by side, since each mostly waits for the package index.
jobs=()
for platform in x86_64-manylinux_2_36 aarch64-manylinux_2_36 aarch64-apple-darwin; do
  for python in 3.11 3.12 3.13 3.14; do
    resolve "$platform" "$python" "$@" &
    jobs+=("$!")
  done
done
status=0
for job in "${jobs[@]}"; do
  wait "$job" || status=1
done
exit "$status"
