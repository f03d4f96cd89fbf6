#!/usr/bin/env bash
apt_install qemu-user python3
conda_env "$TROT_CACHE/lint" python=3.12 ruff mypy
if ! golangci-lint version 2>/dev/null | grep -q ' 2\.15\.0 '; then
  GOBIN=$TROT_CACHE/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
fi
