#!/bin/sh
# embed.sh NAME FILE prints C that defines NAME as the bytes of FILE and a NUL, and NAME_size.
set -eu
echo "extern const unsigned char $1[];"
echo "const unsigned char $1[] = {"
od -An -v -tu1 "$2" | sed 's/[0-9][0-9]*/&,/g'
echo "0};"
echo "extern const unsigned long $1_size;"
echo "const unsigned long $1_size = sizeof $1 - 1;"
