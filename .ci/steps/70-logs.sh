#!/usr/bin/env bash
# A run with faults and a recurrent policy is recorded on each CPU and replayed on the other.
# Then Foxglove's readers open its log, and Chromium its report and two others.
set -euo pipefail
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

exchange() { go test "$@" -v ./internal/runtime/offline/replay -run OtherCPUs -exchange "$out"; }
exchange >/dev/null
GOARCH=arm64 exchange -exec qemu-aarch64 | grep 'amd64.mcap on arm64: match'
go build -o "$out/trot" ./cmd/trot
"$out/trot" replay "$out/arm64.mcap"

# Node finds packages from where a script lies.
cp .ci/logs/*.mjs "$TROT_CACHE/logs/"
node "$TROT_CACHE/logs/read.mjs" "$out/arm64.mcap" 900

cd "$out"
echo '{format: 1, base: demo, simulated_flaws: {gain: {FL_calf_joint: 0.6}}}' >flawed.yaml
walk() { ./trot run demo --sim --command 0.5,0,0 "$@" >/dev/null 2>&1; }
walk --robot flawed.yaml --duration 4s --log flawed.mcap
walk --robot demo --duration 5m --log long.mcap
./trot report arm64.mcap --no-diagnose -o faults.html
./trot report flawed.mcap
./trot report long.mcap --no-diagnose
node "$TROT_CACHE/logs/page.mjs" "$(command -v chromium)" "$out"
