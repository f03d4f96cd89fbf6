#!/usr/bin/env bash
# The same bits on every CPU: the tests compare with fixed digests and reference traces.
# ONNX's newest node tests would add a minute here, and pin no bits.
numerics=(-skip NewestNodeTests ./model/... ./control/... ./internal/fmath)
TROT_KERNEL=portable go test "${numerics[@]}"
GOARCH=arm64 go test -exec qemu-aarch64 "${numerics[@]}"
GOARCH=arm GOARM=7 go test -exec qemu-arm ./internal/fmath ./model/internal/kernel
