#!/usr/bin/env bash
# Runs clang-format, shellcheck and clang-tidy on everything in git. Run `make test` first:
# clang-tidy reads the build's compile commands.
set -euo pipefail
cd "$(dirname "$0")/.."
build=${WARPWISE_BUILD:-build}

# A learner's exercise.cu is theirs. Its pristine copy is linted in its place.
sources() {
  git ls-files -z --cached --others --exclude-standard -- "$@" ':(exclude,glob)chapters/*/exercise.cu'
}

sources '*.cpp' '*.hpp' '*.cu' '*.cuh' | xargs -0 clang-format --dry-run --Werror
sources '*.sh' .ci/run scripts/gradescope/run_autograder | xargs -0 shellcheck --external-sources

# clang-tidy reads the build's batches of files. Its path analyser looks inside a batch only if the
# name has UnifiedSource in it, and it finds the flags of the original by the folder.
units=()
while read -r file; do
  if [[ $file == */Unity/* ]]; then
    cp "$file" "${file%/*}/UnifiedSource-${file##*/}"
    file=${file%/*}/UnifiedSource-${file##*/}
  fi
  units+=("$file")
done < <(sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' "$build/compile_commands.json")
cp .clang-tidy "$build/"
cp tests/.clang-tidy "$build/tests/"
printf '%s\0' "${units[@]}" tests/ptx/fuzz_parser.cpp |
  xargs -0 -n 1 -P "$(nproc)" clang-tidy --quiet -p "$build" 2> >(grep -v ' generated\.$' >&2)

# An older clang can read CUDA 13 only with its texture support taken out.
include=$(sed -n 's/^WARPWISE_CUDA_INCLUDE:PATH=//p' "$build/CMakeCache.txt")
mkdir -p "$build/lint"
: >"$build/lint/texture_fetch_functions.h"
# The two fixtures left out are meant not to compile.
sources '*.cu' ':!tests/fixtures/compiled/syntax_error.cu' ':!tests/fixtures/compiled/missing_header.cu' |
  xargs -0 -I {} -P "$(nproc)" clang-tidy --quiet {} -- -x cuda -std=c++20 --cuda-host-only \
    --cuda-gpu-arch=sm_80 -nocudalib -Xclang -fcuda-allow-variadic-functions -Wno-unknown-cuda-version -D__CLANG_CUDA_TEXTURE_INTRINSICS_H__ \
    -isystem "$include" -isystem "$include/cccl" -isystem "$build/lint" -I harness \
    2> >(grep -v ' generated' >&2)
