#!/usr/bin/env bash
# The example scenarios through the host firmware. They take real time, so two run at once. Each needs a third of a
# core at real-time priority, and more of them would starve the kernel threads that carry a pty's bytes.
# This step is early because the time that it leaves idle fills the cache for the later ones.
set -euo pipefail
make -s -C firmware host
bin=$(mktemp -d)
trap 'rm -r "$bin"' EXIT
go build -o "$bin" ./cmd/trot ./internal/tools/witnessed

# The firmware reads no voltage, and a run that skips everything does not pass.
# A scenario is run again only if an independent witness saw the machine stall, and never after an unsafe command.
printf '%s\n' examples/hil/*.yaml | grep -v /battery- |
  xargs -P 2 -n 1 "$bin/witnessed" "$bin/trot" hil --firmware 2>&1 |
  grep -Ev '^(RESULT |1 passed|$)'
