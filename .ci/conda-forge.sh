#!/usr/bin/env bash
# A new user's steps, in a fresh copy of the course that takes every library from conda-forge:
# grade a chapter, run some tests, make a package, and grade a chapter and a class from that.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/my course"
cd "$(dirname "$0")/.."
git ls-files -z | xargs -0 cp --parents --target-directory "$work/my course"
cd "$work/my course"
export WARPWISE_LIBRARIES=conda-forge
# This is about the libraries, so only the simulator is optimised. That builds much sooner.
export CMAKE_BUILD_TYPE=None

fail() { echo "With libraries from conda-forge: $*" >&2 && exit 1; }

make check-chapter1 2>&1 | tee "$work/report" || true
grep -q 'too slow' "$work/report" || fail "chapter 1's starter was not found to be too slow"
[[ ! -e build/libwarpwise-cuda.so ]] || fail "a check built more than it needs"
build/warpwise why book/listings/first_program.cu || fail "\`why\` did not build its own library"

# Every test must compile. Those that are run are the quick ones that lean hardest on the libraries.
scripts/build.sh all
build/tests/test-support --gtest_brief=1
build/tests/test-cli --gtest_brief=1 --gtest_filter='*Help*:*WrongCall*'
build/tests/classroom/test-classroom --gtest_brief=1 --gtest_filter='-*Browser*:*Phone*' # Chromium is still being installed
make package

# This machine may have the same libraries, and must not have made up for one that set-up left out.
if grep -E '^[^#]*:(FILE)?PATH=/(usr/)?(include|lib|share)' build/CMakeCache.txt |
  grep -vE '^(CMAKE_|pkgcfg_|WARPWISE_CU)'; then
  fail "CMake took those from the system"
fi
packed=$(tar -tf build/warpwise-*.tar.gz)
for library in $(ldd build/warpwise{,-class,-confine,-sim-runner} | awk '/=> .*\/\.tools\// { print $1 }'); do
  [[ $library == libcu[bd]* ]] || grep -q "/$library\$" <<<"$packed" || fail "the package lacks $library"
done

tests/scripts/package_test.sh build --class
echo "With libraries from conda-forge: built, packaged and graded in $SECONDS s"
