#!/usr/bin/env bash
set -euo pipefail
# With -trimpath the linter would be handed cgo output that names the files of another checkout.
GOFLAGS=${GOFLAGS/-trimpath/} make -C cmd/trot-mujoco test lint MUJOCO="$TROT_CACHE/mujoco"
