#!/usr/bin/env bash
# record.sh FILE.cu > FILE.csv: Nsight Compute's memory counters for each launch of a probe.
# Needs nvcc, ncu, and a GPU that lets you read its counters.
set -euo pipefail

names=(global_{load,store}_{requests,sectors} shared_{load,store}_{requests,wavefronts})
metrics=()
for op in ld st; do metrics+=(l1tex__t_{requests,sectors}_pipe_lsu_mem_global_op_"$op".sum); done
for op in ld st; do
  metrics+=({smsp__inst_executed_op_shared,l1tex__data_pipe_lsu_wavefronts_mem_shared_op}_"$op".sum)
done

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
nvcc -O3 -std=c++20 -arch=native "${1:?usage: record.sh FILE.cu}" -o "$scratch/probe"

IFS=,
echo "# $(nvidia-smi --query-gpu=name --format=csv,noheader --id=0), nvcc $(nvcc --version | sed -n 's/.*, V//p')"
echo "launch,kernel,${names[*]}"
ncu --clock-control none --csv --page raw --metrics "${metrics[*]}" "$scratch/probe" |
  awk -F '","' -v metrics="${metrics[*]}" '
    { sub(/"$/, "") }
    /^"ID"/ { for (i = 1; i <= NF; ++i) column[$i] = i }
    /^"[0-9]/ {
      kernel = $column["Kernel Name"]
      gsub(/^void |\([^()]*\)$|,/, "", kernel)
      row = substr($1, 2) "," kernel
      count = split(metrics, wanted, ",")
      for (i = 1; i <= count; ++i) {
        value = $column[wanted[i]]
        gsub(/,/, "", value)
        row = row "," value
      }
      print row
    }'
