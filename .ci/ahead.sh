#!/usr/bin/env bash
# Fills Go's build cache for later steps, in the order in which they need it. .ci/run starts this at idle priority, so
# it uses only the time in which other steps wait for a download or for a real-time test. It checks nothing.
export GOGC=400 # the compiler then spends less on its own garbage
go build ./...
for platform in linux/arm64 linux/arm darwin/arm64 windows/amd64; do
  GOOS=${platform%/*} GOARCH=${platform#*/} GOARM=7 go list -export ./cmd/trot
done
make --eval 'nfpm: ; $(NFPM) --version' nfpm
