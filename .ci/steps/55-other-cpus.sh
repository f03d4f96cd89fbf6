#!/usr/bin/env bash
# The same bits on every CPU: the tests compare with fixed digests and reference traces.
numerics=(./model/... ./control/... ./internal/fmath)
TROT_KERNEL=portable go test -count=1 "${numerics[@]}"
# -trimpath lets these share compiled packages with `make dist`.
CGO_ENABLED=0 GOARCH=arm64 go test -trimpath -exec qemu-aarch64 "${numerics[@]}"
CGO_ENABLED=0 GOARCH=arm go test -trimpath -exec qemu-arm ./internal/fmath ./model/internal/kernel
