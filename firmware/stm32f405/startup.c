/* From reset to board_run, with no C library. */
#include <stddef.h>

#include "chip.h"

extern uint32_t data_image[], data_start[], data_end[], bss_start[], bss_end[], stack_top[];

/* The compiler calls these two to copy and clear structures. */
void *memcpy(void *to, const void *from, size_t n) {
    for (size_t i = 0; i < n; i++)
        ((char *)to)[i] = ((const char *)from)[i];
    return to;
}

void *memset(void *to, int value, size_t n) {
    for (size_t i = 0; i < n; i++)
        ((char *)to)[i] = (char)value;
    return to;
}

/* A reset is the quickest way back to damping. Should it fail, the hardware watchdog follows. */
static void on_fault(void) {
    SCB_AIRCR = 0x05FA0004; /* the register's key, and the request for a reset */
    for (;;) {}
}

void on_reset(void);

/* Any other exception finds a null vector, and so ends in the hard fault. */
__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*exception[15])(void);
    void (*irq[IRQS])(void);
} vectors = {
    stack_top,
    {on_reset, on_fault, on_fault, on_fault, on_fault, on_fault, [14] = on_systick},
    {[IRQ_USART1] = on_uart, [IRQ_USART2] = on_uart, [IRQ_USART3] = on_uart,
     [IRQ_UART4] = on_uart, [IRQ_UART5] = on_uart, [IRQ_USART6] = on_uart},
};

void on_reset(void) {
    SCB_VTOR = (uint32_t)&vectors; /* a boot loader may have moved it */
    SCB_CPACR |= 0xFu << 20;       /* the FPU */
    __asm__ volatile("dsb; isb");
    memcpy(data_start, data_image, (size_t)((char *)data_end - (char *)data_start));
    memset(bss_start, 0, (size_t)((char *)bss_end - (char *)bss_start));
    board_run();
}
