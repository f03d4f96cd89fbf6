# make          builds both ports
# make host     build/trot-firmware, for Linux
# make stm32    build/trot-stm32f405.elf and .bin; takes CRYSTAL_MHZ and HOST_BAUD
# make bench    the programs that `go test ./firmware` drives

BUILD ?= build
CROSS ?= arm-none-eabi-
CRYSTAL_MHZ ?= 8
HOST_BAUD ?= 921600

# Never add -ffast-math: it removes the tests for NaN.
COMMON := -std=c99 -Wall -Wextra -Werror -Wpedantic -Wshadow -Icore -g
STRICT := $(COMMON) -O2 -Wconversion -Wdouble-promotion
CHECKED := $(COMMON) -O0 -no-pie -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
CORTEX := -mcpu=cortex-m4 -mthumb -mfpu=fpv4-sp-d16 -mfloat-abi=hard -ffreestanding -nostdlib \
	-fno-tree-loop-distribute-patterns -DCRYSTAL_MHZ=$(CRYSTAL_MHZ) -DHOST_BAUD=$(HOST_BAUD)

CORE := $(wildcard core/*.c)
HEADERS := $(wildcard core/*.h) Makefile
IMAGE := $(BUILD)/trot-stm32f405

.PHONY: all host stm32 bench clean
all: host stm32
host: $(BUILD)/trot-firmware
bench: $(BUILD)/bench $(BUILD)/codec

$(BUILD)/trot-firmware: $(wildcard host/*.[ch]) $(CORE) $(HEADERS) | $(BUILD)
	$(CC) $(STRICT) $(filter %.c,$^) -o $@

# Built every time, so that an image for another crystal is never left in place.
stm32: | $(BUILD)
	@command -v $(CROSS)gcc >/dev/null || \
	  { echo "$(CROSS)gcc is missing: install gcc-arm-none-eabi, or run 'make host'" >&2; exit 1; }
	$(CROSS)gcc $(STRICT) $(CORTEX) -T stm32f405/link.ld $(wildcard stm32f405/*.c) $(CORE) -lgcc -o $(IMAGE).elf
	$(CROSS)objcopy -O binary $(IMAGE).elf $(IMAGE).bin
	@$(CROSS)size $(IMAGE).elf | awk 'NR == 2 { print "flash", $$1 + $$2, "bytes, RAM", $$2 + $$3, "bytes" }'

$(BUILD)/%.o: core/%.c $(HEADERS) | $(BUILD)
	$(CC) $(CHECKED) --coverage -c $< -o $@

$(BUILD)/test-%.o: test/%.c $(HEADERS) | $(BUILD)
	$(CC) $(CHECKED) -c $< -o $@

$(BUILD)/bench: $(BUILD)/test-bench.o $(CORE:core/%.c=$(BUILD)/%.o)
	$(CC) $(CHECKED) --coverage $^ -o $@

$(BUILD)/codec: $(addprefix $(BUILD)/,test-codec.o frame.o message.o m8010.o)
	$(CC) $(CHECKED) --coverage $^ -o $@

$(BUILD):
	mkdir -p $@

clean:
	rm -rf $(BUILD)
