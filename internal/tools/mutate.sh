#!/usr/bin/env bash
# Mutation-tests one package with gremlins, and fails if a mutant survives or is not covered.
# Usage: internal/tools/mutate.sh PACKAGE [GREMLINS FLAG...]    as in: mutate.sh ./internal/hal/bridge/wire
set -euo pipefail
package=${1:?give the folder of a package, such as ./internal/hal/bridge/wire}
shift
cd "$(dirname "$0")/../.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
GOBIN=$work go install github.com/go-gremlins/gremlins/cmd/gremlins@v0.6.0

# The time allowed for a mutant is a multiple of the first run's, so that run must not come from the cache.
GOFLAGS=-count=1 nice -n 15 "$work/gremlins" unleash "./${package#./}" --workers 1 --timeout-coefficient 20 \
  --invert-assignments --invert-bitwise --invert-bwassign --invert-logical --invert-loopctrl \
  --remove-self-assignments "$@" | tee "$work/log"
grep -q KILLED "$work/log"
! grep -E '^ *(LIVED|NOT COVERED) ' "$work/log"
