#!/usr/bin/env bash
export GOGC=400 GOMEMLIMIT=3GiB # the linters then spend less on their own garbage
go mod tidy -diff
go vet ./...
golangci-lint run ./...
(cd internal/tools/ortbench && export CGO_ENABLED=1 && go vet ./... && golangci-lint run ./...)

"$TROT_CACHE/lint/bin/ruff" check --no-cache .
# One folder at a time, as each is run; the packages that they import are those of the PyTorch step.
git ls-files '*.py' | grep -v '/test_' | xargs -n1 dirname | sort -u | while read -r folder; do
  git ls-files ":(glob)$folder/*.py" | grep -v '/test_' |
    xargs "$TROT_CACHE/lint/bin/mypy" --cache-dir "$TROT_CACHE/mypy" --python-executable "$TROT_CACHE/torch/bin/python"
done
