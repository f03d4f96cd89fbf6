# `make dist` writes the static binaries, the .deb packages and their checksums to dist/.
NFPM ?= $(or $(shell command -v nfpm),go run github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.46.3)
SHA256SUM ?= $(or $(shell command -v sha256sum),shasum -a 256)

# A commit tagged v1.2.3 is 1.2.3. A later one adds its time and hash, which dpkg sorts after that.
git = $(shell TZ=UTC git $(1) 2>/dev/null)
TAG := $(patsubst v%,%,$(call git,describe --tags --abbrev=0 --match 'v[0-9]*'))
LATER := $(if $(call git,describe --tags --exact-match --match 'v[0-9]*'),,$(call git,log -1 --date=format-local:%Y%m%d%H%M%S --format=+git%cd.%h))
VERSION ?= $(subst -,~,$(or $(TAG),0.0.0))$(LATER)
COMMIT ?= $(call git,describe --always --abbrev=40 --dirty --exclude '*')
SOURCE_DATE_EPOCH ?= $(call git,log -1 --format=%ct)
export VERSION SOURCE_DATE_EPOCH

LAPTOPS := darwin-arm64 darwin-amd64 windows-amd64.exe
BINARIES := $(addprefix dist/trot-,linux-arm64 linux-arm linux-amd64 $(LAPTOPS))
PACKAGES := deb-arm64 deb-arm deb-amd64
platform = $(word $(1),$(subst -, ,$(basename $*)))

# Go knows best what is out of date.
.PHONY: dist clean fresh cpus faults walks backends vcan margins diagnoses guesses $(BINARIES) $(PACKAGES)

dist: $(BINARIES) $(PACKAGES)
	cd dist && $(SHA256SUM) trot* >SHA256SUMS

$(BINARIES): dist/trot-%: fresh
	CGO_ENABLED=0 GOOS=$(call platform,1) GOARCH=$(call platform,2) GOARM=7 go build -trimpath \
		-ldflags '-s -w -X main.version=$(VERSION) -X main.commit=$(COMMIT)' -o $@ ./cmd/trot

$(PACKAGES): deb-%: dist/trot-linux-%
	BINARY=$< DEB_ARCH=$(patsubst arm,arm7,$*) $(NFPM) package --config cmd/trot/packaging/nfpm.yaml --packager deb --target dist/

fresh:
	mkdir -p dist
	rm -f dist/*.deb dist/SHA256SUMS

# All the tests of the numerics, on the portable kernels and on 64-bit ARM under QEMU.
NUMERICS := ./model/... ./control/... ./internal/fmath
cpus:
	TROT_KERNEL=portable go test $(NUMERICS)
	GOARCH=arm64 go test -timeout 0 -exec qemu-aarch64 $(NUMERICS)

# Long sweeps of the safety rules, in virtual time; docs/evidence.md says what they hold the robot to.
RUNS ?= 100000
faults:
	go test ./internal/runtime/hil -v -timeout 0 -run TestRandomFaults -runs $(RUNS)

walks:
	go test ./internal/runtime/hil -v -timeout 0 -run 'TestNoFalseStop|TestFrozenEncoders' -seeds 20 -walk 60s -every-freeze
	go test ./internal/runtime/hil -v -run TestJamsOfEveryPolicy -every-jam
	go test ./internal/runtime/bringup/trial -v -run TestMistakes -every-exchange

backends:
	go test ./internal/runtime/hil -v -timeout 0 -run 'TestEveryBackEnd|TestEveryCAN' -every-scenario
	TROT_EVERY_UDP_ROBOT=1 go test ./cmd/trot -v -count 1 -run OverUDP

# Holds `trot evaluate` against where public policies fall in MuJoCo. It needs the reference data.
margins:
	go test ./cmd/trot -v -run TestMarginsAgreeWithMuJoCo -margins

# Seeded logs of simulated robots, and the table of their true against their named causes.
diagnoses:
	go test ./internal/runtime/offline/diagnose -v -timeout 0 -run TestSweep -flawed 200 -healthy 50

# The real SocketCAN calls, in a small guest under QEMU.
vcan:
	internal/tools/vcan.sh

# The search of `trot import --guess`, on public policies; docs/evidence.md has the figures.
guesses:
	go test ./internal/runtime/importer/guess -v -timeout 0 -run Scrambled -scrambles 2 -bench Guess -benchtime 1x

clean:
	rm -rf dist
