#!/usr/bin/env bash
# The example scenarios on the simulator, and a quick share of `make faults`.
set -euo pipefail
go run ./cmd/trot hil examples/hil
make faults RUNS=1000
