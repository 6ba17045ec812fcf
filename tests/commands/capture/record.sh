#!/usr/bin/env bash
# record.sh GPUMODEL runs the cases of program.cu on a GPU, and keeps their logs in logs/. Run it
# again whenever cuda/recorder/log.h changes.
set -eu
gpumodel=$(realpath "$1")
logs=$(realpath "$(dirname "$0")")/logs
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
nvcc -arch=sm_90 "$(dirname "$0")/program.cu" -lcuda -o "$work/program"
cd "$work"
rm -rf "$logs"
for name in arguments crash mappings order; do
    mkdir -p "$logs/$name"
    # shellcheck disable=SC2016 # for the inner shell
    "$gpumodel" capture -o "$name" -- sh -c \
        './program "$0"; cd "$GPUMODEL_RECORDER_FOLDER" && cp blob-* "$1" && cp log-*.0 "$1/log-0.0"' \
        "$name" "$logs/$name"
    # Most of a segment is zeros. Some are left, since a record may end with them.
    perl -0777 -pi -e 's/\0{256,}\z/"\0" x 256/e' "$logs/$name/log-0.0"
done
