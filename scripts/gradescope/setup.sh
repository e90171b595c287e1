#!/usr/bin/env bash
# Gradescope runs this once, as root and with a network, to build the autograder's image.
set -euo pipefail
source_folder=$(cd "$(dirname "$0")" && pwd)
export DEBIAN_FRONTEND=noninteractive

apt-get update
apt-get install -y --no-install-recommends bubblewrap cmake g++ libarchive-dev libcli11-dev \
  libfmt-dev libseccomp-dev libssl-dev make nlohmann-json3-dev python3-pip

# Ubuntu 22.04's own toolkit is too old. NVIDIA publishes a newer one as Python packages.
if ! command -v nvcc >/dev/null; then
  python3 -m pip install --no-cache-dir --target "$source_folder/toolkit" \
    'cuda-toolkit[nvcc,cudart,cccl,cublas,crt,nvvm]==13.0.*'
  export CUDA_HOME=$source_folder/toolkit/nvidia/cu13
  ln -sf libcudart.so.13 "$CUDA_HOME/lib/libcudart.so"
  ln -sf libcublas.so.13 "$CUDA_HOME/lib/libcublas.so"
fi
make -C "$source_folder/course"
test -x "$source_folder/course/build/warpwise-class"
