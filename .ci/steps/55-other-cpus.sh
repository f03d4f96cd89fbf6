#!/usr/bin/env bash
# The same bits on every CPU: the tests compare with fixed digests and reference traces.
# ONNX's node tests and the estimator's walks pin no bits, and take minutes under QEMU. `make cpus` has those too.
mapfile -t packages < <(go list ./model/... ./control/... ./internal/fmath | grep -v /estimate$)
TROT_KERNEL=portable go test -skip NodeTests "${packages[@]}"
GOARCH=arm64 go test -exec qemu-aarch64 -skip NodeTests "${packages[@]}"
GOARCH=arm GOARM=7 go test -exec qemu-arm ./internal/fmath ./model/internal/kernel
