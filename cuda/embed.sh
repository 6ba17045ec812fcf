#!/bin/sh
# embed.sh NAME FILE prints C that defines NAME as the bytes of FILE and a NUL.
set -eu
echo "extern const unsigned char $1[];"
echo "const unsigned char $1[] = {"
od -An -v -tu1 "$2" | sed 's/[0-9][0-9]*/&,/g'
echo "0};"
