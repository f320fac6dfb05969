#!/bin/sh
# embed.sh NAME FILE...: prints C that defines the string NAME as the bytes of the files.
set -eu
name=$1
shift
bytes=$(od -An -v -to1 "$@")
echo "const char ${name}[] = {"
echo "$bytes" | sed "s/ \([0-7]*\)/'\\\\\1',/g"
echo "0};"
