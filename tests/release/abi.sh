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

# A library with a variable of each public function's type, and of each enum. Unlike the real one,
# it has the enums that no function takes, and nothing of what lies behind a handle.
describe() {
    {
        echo '#include <gpumodel/gpumodel.h>'
        declared | sed 's/.*/__typeof__(&) *type_of_&;/'
        sed -n 's/^typedef enum \(gm_[a-z_]*\).*/\1 type_of_\1;/p' "$headers"/*.h
    } | gcc -g -shared -fPIC -I "$headers/.." -x c - -o "$library.types"
    abidw --no-architecture --no-corpus-path --no-comp-dir-path --no-elf-needed --no-show-locs \
        --type-id-style hash "$library.types"
}

if [ "${2:-}" = --refresh ]; then
    exported >"$symbols"
    describe >"$abi"
fi

diff -u --label declared --label exported <(declared) <(exported | sed 's/@.*//' | LC_ALL=C sort)
diff -u --label "$symbols" --label exported "$symbols" <(exported)
describe >"$library.abi"
abidiff --no-default-suppression --harmless --leaf-changes-only "$abi" "$library.abi"

# The static library cannot hide a name, so none may clash with a program's own.
! nm -g --defined-only "${library%.so.0}.a" | awk 'NF == 3 && $3 !~ /^gm_/' | grep .
