#!/usr/bin/env bash
# The same bits on both kinds of ARM. The comparison with ONNX Runtime is a module of its own, so vet it here.
set -euo pipefail
GOARCH=arm64 go test -exec qemu-aarch64 ./internal/fmath ./model/internal/kernel
GOARCH=arm go test -exec qemu-arm ./internal/fmath ./model/internal/kernel
CGO_ENABLED=1 go vet -C internal/tools/ortbench .
