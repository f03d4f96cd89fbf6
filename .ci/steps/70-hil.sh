#!/usr/bin/env bash
# The example scenarios on the simulator, and 1,000 random ones.
set -euo pipefail
go run ./cmd/trot hil examples/hil
go test ./internal/runtime/hil -run TestRandomFaults -runs 1000
