#!/usr/bin/env bash
# Compares the shared library with the baseline: abi.sh BUILD_FOLDER [--refresh]
set -eu -o pipefail
library=$(cd "$1" && pwd)/src/libgpumodel.so.0
cd "$(dirname "$0")"
symbols=baseline/symbols.txt
abi=baseline/gpumodel.abi
headers=../../include/gpumodel

exported() { nm -D --defined-only "$library" | awk '$2 != "A" { print $3 }' | LC_ALL=C sort; }
declared() { grep -h ^GM_API "$headers"/*.h | grep -oE 'gm_\w+\(' | tr -d '(' | LC_ALL=C sort; }

describe() {
    abidw --headers-dir "$headers" --drop-private-types --drop-undefined-syms --no-architecture \
        --no-corpus-path --no-comp-dir-path --no-elf-needed --short-locs --no-show-locs \
        --type-id-style hash "$library"
}

if [ "${2:-}" = --refresh ]; then
    exported >"$symbols"
    describe >"$abi"
fi

diff -u --label declared --label exported <(declared) <(exported | sed 's/@.*//' | LC_ALL=C sort)
diff -u --label "$symbols" --label exported "$symbols" <(exported)
describe >"$library.abi"
abidiff --no-default-suppression "$abi" "$library.abi"

# The static library cannot hide a name, so none may clash with a program's own.
! nm -g --defined-only "${library%.so.0}.a" | awk 'NF == 3 && $3 !~ /^gm_/' | grep .
