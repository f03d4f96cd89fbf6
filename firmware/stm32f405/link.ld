MEMORY {
    flash (rx) : ORIGIN = 0x08000000, LENGTH = 1024K
    ram (rw) : ORIGIN = 0x20000000, LENGTH = 128K
}
ENTRY(on_reset)
SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) *(.ARM.exidx*) . = ALIGN(4); } > flash
    /* The stack is lowest, so that an overflow faults and overwrites nothing. */
    .stack (NOLOAD) : { . += 4K; stack_top = .; } > ram
    .data : { data_start = .; *(.data*) . = ALIGN(4); data_end = .; } > ram AT > flash
    data_image = LOADADDR(.data);
    .bss (NOLOAD) : { bss_start = .; *(.bss*) *(COMMON) . = ALIGN(4); bss_end = .; } > ram
}
