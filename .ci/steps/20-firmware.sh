#!/usr/bin/env bash
# Installs what the firmware's tests need. `go test ./firmware` then builds both ports,
# fuzzes the core under the sanitizers, checks its coverage and runs the image in QEMU.
set -euo pipefail
apt_install make gcc libc6-dev gcc-arm-none-eabi qemu-system-arm
