#!/bin/sh
# Captures the programs of programs/ on a Hopper GPU. The tests read captures/layers.
# Usage: capture.sh GPUMODEL FOLDER, both as absolute paths.
set -eu
gpumodel=$1
folder=$2
programs=$(cd "$(dirname "$0")/programs" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

mkdir -p "$folder"
cd "$scratch"
nvcc -O3 -gencode arch=compute_90,code=sm_90 -c "$programs/closed.cu"
for name in layers between; do
    nvcc -O3 -arch=sm_90 "$programs/$name.cu" closed.o -o "$name"
    "$gpumodel" capture -o "$folder/$name" -- "./$name"
done
