#!/usr/bin/env bash
# Installs what is missing of packages.txt (Debian 12), builds build/opscope and its window, and runs an example.
# `./build.sh --only` stops after the build. Further words go to CMake, such as -DOPSCOPE_WERROR=ON.
set -euo pipefail
cd "$(dirname "$0")"

example=true
if [ "${1:-}" = --only ]; then
    example=false
    shift
fi

.ci/install packages.txt
if [ ! -e build/CMakeCache.txt ]; then
    set -- -DOPSCOPE_BATCHES=ON "$@"
fi
cmake -B build -G Ninja "$@"
cmake --build build --target opscope opscope-window reference --parallel "$(nproc)"

if $example; then
    set -x
    build/opscope check resources/examples/classifier.pkl --fail-on never
    build/opscope render resources/examples/classifier.pkl --run -o build/classifier.png
fi
