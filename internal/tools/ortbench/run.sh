#!/usr/bin/env bash
# Compares Trot with ONNX Runtime and XNNPACK, and prints the tables of docs/evidence.md.
# Usage: run.sh [FLAG...] FOLDER|MODEL.onnx...; -help lists the flags.
# Needs Go, a C compiler, npm, and Debian's libxnnpack-dev and libpthreadpool-dev.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
version=${ORT_VERSION:-1.30.0}
cache=${TROT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/trot}/onnxruntime-$version
library=package/bin/napi-v6/linux/$(go env GOHOSTARCH | sed s/amd64/x64/)/libonnxruntime.so.1

if ! "$(go env CC)" -fsyntax-only -x c - <<<'#include <xnnpack.h>' 2>/dev/null; then
	echo "XNNPACK's headers or a C compiler are missing: apt install gcc libxnnpack-dev libpthreadpool-dev" >&2
	exit 2
fi
if [[ ! -f $cache/$library ]]; then
	mkdir -p "$cache"
	download=$(mktemp -d "$cache/download.XXXXXX")
	(cd "$download" && npm pack --silent "onnxruntime-node@$version" >&2 && tar xzf ./*.tgz "$library")
	mv "$download/package" "$cache/"
	rm -r "$download"
fi
CGO_ENABLED=1 go build -C "$here" -o "$cache/ortbench" .
exec "$cache/ortbench" -library "$cache/$library" "$@"
