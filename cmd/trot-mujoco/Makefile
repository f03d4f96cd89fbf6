# MUJOCO is the folder that holds MuJoCo 3's include and lib: a release, or a conda environment.
MUJOCO ?= $(or $(CONDA_PREFIX),/usr/local)
OUT ?= trot-mujoco

export CGO_ENABLED := 1
export CGO_CFLAGS := -O2 -I$(abspath $(MUJOCO))/include
export CGO_LDFLAGS := -L$(abspath $(MUJOCO))/lib -Wl,-rpath,$(abspath $(MUJOCO))/lib

.PHONY: build install test lint header
build: header
	go build -o $(OUT) .
install: header
	go install .
test: header
	go test ./...
lint: header
	go vet ./...
	golangci-lint run
header:
	@test -f $(MUJOCO)/include/mujoco/mujoco.h || \
	  { echo "there is no include/mujoco/mujoco.h under $(MUJOCO); set MUJOCO=DIR" >&2; exit 2; }
