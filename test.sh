#!/usr/bin/env bash
# Builds and runs the C++ tests. They need no GPU, no display and no Python. Words go to CTest, such as -R diff.
set -euo pipefail
cd "$(dirname "$0")"

./build.sh --only
cmake --build build --parallel "$(nproc)"
ctest --test-dir build --parallel "$(nproc)" --output-on-failure "$@"
