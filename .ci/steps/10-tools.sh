#!/usr/bin/env bash
# XNNPACK (1 MB) is for linting internal/tools/ortbench.
apt_install qemu-user python3 xz-utils libxnnpack-dev libpthreadpool-dev
conda_env "$TROT_CACHE/lint" python=3.12 ruff mypy golangci-lint=2.12.2
ln -sf "$TROT_CACHE/lint/bin/golangci-lint" "$TROT_CACHE/bin/"
