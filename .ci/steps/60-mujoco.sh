#!/usr/bin/env bash
set -euo pipefail
make -C cmd/trot-mujoco test MUJOCO="$TROT_CACHE/mujoco"
# With -trimpath the linter would be handed cgo output that names the files of another checkout.
GOFLAGS=${GOFLAGS/-trimpath/} make -C cmd/trot-mujoco lint MUJOCO="$TROT_CACHE/mujoco"
