#!/usr/bin/env bash
# A program written against a release's public packages must still compile, and its constants keep their values.
apidiff_version=v0.0.0-20261211212107-2c960c75c82f
tools=$TROT_CACHE/apidiff/$apidiff_version-$(go env GOVERSION)
[ -x "$tools/apidiff" ] || GOBIN=$tools go install "golang.org/x/exp/cmd/apidiff@$apidiff_version"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
broken=0
for folder in internal/promise/testdata/*/; do
  release=$(basename "$folder")
  if ! git cat-file -e "$release^{commit}" 2>/dev/null; then
    echo "This clone lacks the release's commit, $release. If it is shallow, run: git fetch --unshallow" >&2
    exit 1
  fi
  mkdir "$work/$release"
  git archive "$release" | tar -x -C "$work/$release"
  public=$(go list -C "$work/$release" -f '{{if ne .Name "main"}}{{if .GoFiles}}{{.ImportPath}}{{end}}{{end}}' ./... |
    grep -v /internal/)
  for package in $public; do
    (cd "$work/$release" && "$tools/apidiff" -w "$work/api" "$package")
    # apidiff exits with 0 whatever it finds.
    changes=$("$tools/apidiff" -incompatible "$work/api" "$package")
    if [ -n "$changes" ]; then
      printf '%s breaks programs written for %s:\n%s\n' "$package" "$release" "$changes" >&2
      broken=1
    else
      echo "$package is compatible with $release"
    fi
  done
done
exit "$broken"
