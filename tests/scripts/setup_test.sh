#!/usr/bin/env bash
# Runs scripts/setup.sh on made-up machines: a driver, a card and package managers that only note
# what they are asked. Nothing is installed.
set -euo pipefail
scripts=$(cd "$(dirname "$0")/../../scripts" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/bin" "$work/my course"
cp -r "$scripts" "$work/my course/"

stub() { printf '#!/bin/sh\n%s\n' "$2" >"$work/bin/$1" && chmod +x "$work/bin/$1"; }
for manager in micromamba apt-get; do stub "$manager" "echo $manager \"\$*\" >>'$work/asked'; exit 1"; done

# expect DRIVER CARD TEXT: no toolkit knows these cards, so set-up has to ask for one.
expect() {
  stub nvidia-smi "if [ \$# = 0 ]; then echo '| CUDA Version: $1 |'; else echo $2; fi"
  : >"$work/asked"
  local status=0
  PATH="$work/bin:$PATH" "$work/my course/scripts/setup.sh" build >"$work/said" 2>&1 </dev/null || status=$?
  if ((status != 2)) || ! grep -q -- "^micromamba .*-c conda-forge .*$3" "$work/asked" ||
    ! grep -q -- "micromamba create -y -p .*my\\\\ course.*'$3'" "$work/said"; then
    echo "driver $1, card $2: expected exit 2 and a request for $3, got $status" && cat "$work/asked" "$work/said"
    exit 1
  fi
}

# The linker options of a GCC from conda-forge, as conda leaves them.
specs="$work/my course/.tools/env/lib/gcc/linux/12/specs"
mkdir -p "${specs%/*}"
echo "%{!static:-rpath $work/my course/.tools/env/lib}" >"$specs"

expect 12.4 8.5 'cuda-version>=12,<=12.4'
expect 13.0 6.9 'cuda-version=12'
expect 13.1 9.9 'cuda-version=13.0'

if ! grep -qF 'my\ course/.tools/env/lib}' "$specs"; then
  echo "after three set-ups, expected the space to be escaped once:" && cat "$specs"
  exit 1
fi
