#!/usr/bin/env bash
# The example scenarios through the host firmware. They take real time and little CPU, so several run at once.
set -euo pipefail
make -s -C firmware host
trot=$(mktemp -d)/trot
trap 'rm -r "${trot%/*}"' EXIT
go build -o "$trot" ./cmd/trot

# The firmware reads no voltage, and a run that skips everything does not pass.
# A machine that stalls rightly faults a real-time run, so each scenario gets three tries.
# shellcheck disable=SC2016
printf '%s\n' examples/hil/*.yaml | grep -v /battery- | xargs -P 4 -n 1 sh -c '
  for try in 1 2 3; do
    if result=$("$0" hil --firmware "$1" 2>&1); then echo "$result" | grep ^pass; exit; fi
    printf "try %s:\n%s\n" "$try" "$result"
  done
  exit 1' "$trot"
