#!/usr/bin/env bash
# build.sh TARGET: sets up and configures if that has not been done, and builds TARGET.
# The target `all` includes the tests, and `test` runs them too.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/packages.sh
source scripts/packages.sh
# The build folder has a make of its own, which should not take on the outer one's options.
unset MAKEFLAGS MAKELEVEL MFLAGS

target=$1
build=${WARPWISE_BUILD:-build}
cmake='' compiler='' nvcc='' prefix='' has_extras='' library_source='' library_prefix=''
case $target in
  all | test | test-*) extras=(pages classes gtest) ;;
  commands | warpwise-bench) extras=(pages classes) ;;
  *) extras=(pages) ;;
esac
[[ -d harness/classroom ]] || extras=(pages) # a handout

read_toolchain() {
  # shellcheck source=/dev/null
  [[ -f $build/toolchain.sh ]] && source "$build/toolchain.sh"
}

is_set_up() {
  read_toolchain && [[ -x $cmake && -x $compiler && -x $nvcc && -x $build/warpwise-jobs ]] &&
    [[ $has_extras == *"${extras[*]}"* ]] &&
    [[ ${WARPWISE_LIBRARIES:-$library_source} == "$library_source" ]] &&
    [[ $prefix == "$PWD/"* && -f $build/configured ]] # a moved checkout is set up again
}

# build_targets JOBS TARGET...
build_targets() {
  while_alive building "$build/build.log" "$cmake" --build "$build" --target "${@:2}" --parallel "$1" && return
  tail -n 60 "$build/build.log" >&2
  say "the harness did not build. The whole log is in $build/build.log"
  exit 2
}

# Two checks at once must not build at once.
mkdir -p "$build"
if command -v flock >/dev/null; then exec 9>"$build/lock" && flock 9; fi

if ! is_set_up; then
  echo "warpwise: setting up and building. This takes a few minutes, once." >&2
  WARPWISE_LIBRARIES=${WARPWISE_LIBRARIES:-$library_source} scripts/setup.sh "$build" "${extras[@]}"
  read_toolchain
  rm -rf "$build/CMakeCache.txt" "$build/CMakeFiles" "$build/configured"
  generator="Unix Makefiles"
  command -v ninja >/dev/null && generator=Ninja
  while_alive configuring "$build/configure.log" "$cmake" -S . -B "$build" -G "$generator" \
    -DCMAKE_CXX_COMPILER="$compiler" -DWARPWISE_NVCC="$nvcc" -DCMAKE_PREFIX_PATH="$library_prefix" \
    -DWARPWISE_WERROR="${WARPWISE_WERROR:-OFF}" || { tail -n 30 "$build/configure.log" >&2 && exit 2; }
  build_targets 1 warpwise-jobs
  touch "$build/configured"
fi

jobs=$("$build/warpwise-jobs")
goals=(warpwise "$target")
[[ $target == test ]] && goals=(all)
# A first check does not wait for the library of `warpwise why`. Once built, it is kept up to date.
[[ $target != warpwise || -f $build/libwarpwise-cuda.so ]] && goals+=(warpwise-cuda)
GLIBC_TUNABLES=$large_pages build_targets "$jobs" "${goals[@]}"
exec 9>&-

if [[ $target == test ]]; then
  # Some tests mostly wait, so one more keeps the cores busy.
  exec "$(dirname "$cmake")/ctest" --test-dir "$build" --output-on-failure --parallel $((jobs + 1))
fi
