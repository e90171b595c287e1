#!/usr/bin/env bash
# setup.sh BUILD [classes] [gtest]: finds or gets a compiler, CMake, the libraries and a CUDA toolkit that
# suits this machine's driver and card. Writes what it chose to BUILD/toolchain.sh.
# Each thing is tried, not looked up by version, so whatever works is used.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/packages.sh
source scripts/packages.sh

build=$1
extras=" ${*:2} "
libraries=(json fmt cli11)
if [[ $extras == *" gtest "* ]]; then libraries+=(gtest); fi
prefix="$tools/env"
PATH="$PATH:/usr/lib/wsl/lib" # where WSL keeps nvidia-smi
probe=$(mktemp -d)
trap 'rm -rf "$probe"' EXIT

# Both stay empty if there is no GPU. Then any toolkit will do.
driver_cuda=$(nvidia-smi 2>/dev/null | sed -n 's/.*CUDA Version: *\([0-9]*\.[0-9]*\).*/\1/p' || true)
card=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
  sed -n '1s/^\([0-9]*\)\.\([0-9]\).*/\1\2/p' || true)
if [[ -n $driver_cuda ]] && ((${driver_cuda%.*} < 12)); then
  say "the NVIDIA driver is for CUDA $driver_cuda. To use the GPU, update it to version 525 or later."
  driver_cuda='' card=''
fi

# The toolkit to ask conda-forge for. CUDA 13 dropped the cards before compute capability 7.5.
wanted_cuda() {
  if [[ $driver_cuda == 12.* ]]; then
    echo "cuda-version>=12,<=$driver_cuda"
  elif ((${card:-90} < 75)); then
    echo "cuda-version=12"
  else
    echo "cuda-version=13.0"
  fi
}

suits_machine() {
  local major
  major=$("$1" --version 2>/dev/null | sed -n 's/.*release \([0-9]*\).*/\1/p')
  ((${major:-0} >= 12)) || return 1
  [[ -z $driver_cuda ]] || ((major <= ${driver_cuda%.*})) || return 1
  [[ -z $card ]] || grep -qx "sm_$card" <<<"$("$1" --list-gpu-code)"
}

# GCC 11 is the first with all of the C++20 that the harness uses.
is_modern() {
  printf '#include <bit>\nstatic_assert(std::bit_cast<int>(0.0F) == 0);\n' |
    "$1" -std=c++20 -fsyntax-only -x c++ - 2>/dev/null
}

# nvcc refuses a host compiler that is newer than itself.
work_together() {
  : >"$probe/empty.cu"
  (cd "$probe" && "$1" -ccbin "$2" -std=c++20 -c empty.cu >/dev/null 2>&1)
}

has_cublas() {
  echo '#include <cublas_v2.h>' >"$probe/cublas.cu"
  (cd "$probe" && "$1" -ccbin "$2" -E cublas.cu >/dev/null 2>&1)
}

has_library() {
  local test
  case $1 in
    json) test=$'#include <nlohmann/json.hpp>\n#if NLOHMANN_JSON_VERSION_MINOR < 10\n#error\n#endif' ;;
    fmt) test=$'#include <fmt/core.h>\n#if FMT_VERSION < 80000\n#error\n#endif' ;;
    cli11) test=$'#include <CLI/Version.hpp>\n#if CLI11_VERSION_MAJOR < 2\n#error\n#endif' ;;
    gtest) test='#include <gmock/gmock.h>' ;;
    archive) test='#include <archive.h>' ;;
    seccomp) test='#include <seccomp.h>' ;;
    crypto) test='#include <openssl/sha.h>' ;;
    bwrap) have bwrap || [[ -x $prefix/bin/bwrap ]] && return || return 1 ;;
  esac
  "$compiler" -std=c++20 -isystem "$prefix/include" -E -x c++ - <<<"$test" >/dev/null 2>&1
}

find_cmake() {
  local version
  for cmake in "$(command -v cmake)" "$prefix/bin/cmake"; do
    version=$("$cmake" --version 2>/dev/null | sed -n '1s/cmake version //p' || true)
    [[ -n $version ]] && sort -VC <<<$'3.22\n'"$version" && return
  done
  return 1
}

# Sets nvcc and compiler to a pair that works, or adds to `missing` what is lacking.
find_compilers() {
  local candidate compilers=() has_toolkit=
  for candidate in "${CXX:-}" g++ g++-{14,13,12,11} "$prefix/bin/g++"; do
    candidate=$(command -v "$candidate") && is_modern "$candidate" && compilers+=("$candidate")
  done
  for nvcc in "$(command -v nvcc)" "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc" \
    /usr/local/cuda-*/bin/nvcc /opt/cuda/bin/nvcc "$prefix/bin/nvcc"; do
    suits_machine "$nvcc" || continue
    has_toolkit=yes
    for compiler in "${compilers[@]}"; do
      work_together "$nvcc" "$compiler" || continue
      has_cublas "$nvcc" "$compiler" && return
      has_toolkit=
      break
    done
  done
  compiler=${compilers[0]:-}
  [[ -n $has_toolkit ]] || missing+=(toolkit)
  [[ -n $compiler && -z $has_toolkit ]] || missing+=(compiler)
}

find_missing() {
  local library
  missing=()
  find_cmake || missing+=(cmake)
  find_compilers
  for library in "${libraries[@]}"; do
    [[ " ${missing[*]} " != *" compiler "* ]] && has_library "$library" || missing+=("$library")
  done
  mapfile -t packages < <(package_names conda "${missing[@]}")
  if [[ " ${missing[*]} " == *" toolkit "* ]]; then packages+=("$(wanted_cuda)"); fi
}

# conda writes its folder into GCC's linker options as it is, and GCC splits them at spaces.
escape_spaces_for_gcc() {
  local specs text
  for specs in "$prefix"/lib/gcc/*/*/specs; do
    [[ -f $specs && $prefix == *" "* ]] || continue
    text=$(<"$specs")
    printf '%s\n\n' "${text//"$prefix"/"${prefix// /\\ }"}" >"$specs"
  done
}

# Only `warpwise class` needs these, so the rest is built without them if they cannot be had.
try_for_classes() {
  local need wanted=()
  for need in archive seccomp crypto bwrap; do has_library "$need" || wanted+=("$need"); done
  ((${#wanted[@]} > 0)) || return 0
  mapfile -t packages < <(package_names conda "${wanted[@]}")
  from_conda "$prefix" "${packages[@]}" || from_distribution "${wanted[@]}" ||
    say "only teachers need these, so going on without: ${packages[*]}"
}

# A second round may be needed: a new toolkit may refuse the compiler that is installed.
find_missing
for _ in 1 2; do
  ((${#missing[@]} > 0)) || break
  tried="${missing[*]}"
  from_conda "$prefix" "${packages[@]}" || from_distribution "${missing[@]}" || break
  find_missing
  [[ ${missing[*]} != "$tried" ]] || break
done
escape_spaces_for_gcc
((${#missing[@]} == 0)) || give_up "$prefix" "${missing[*]}" "${packages[@]}"

if [[ $extras == *" classes "* ]]; then try_for_classes; fi

mkdir -p "$build"
printf 'cmake=%q\ncompiler=%q\nnvcc=%q\nprefix=%q\nhas_extras=%q\n' \
  "$cmake" "$compiler" "$nvcc" "$prefix" "$extras" >"$build/toolchain.sh"
