/* Six UARTs. Receiving is by interrupt and sending by polling, which QEMU can also run. */
#include "board.h"
#include "chip.h"

#ifndef HOST_BAUD
#define HOST_BAUD 921600
#endif
#define RING_SIZE 2048u /* holds the longest frame */
#define DRIVE_PIN(bus) PB(12u + (unsigned)(bus)) /* high while we drive that RS-485 line */
#define USART(address) ((usart_registers *)(address))

static const struct uart {
    usart_registers *regs;
    uint32_t bus_hz, baud;
    uint8_t clock_bit, irq, tx, rx, function;
} uarts[UARTS] = {
    {USART(0x40004400), APB1_HZ, BUS_BAUD, 17, IRQ_USART2, PA(2), PA(3), 7},
    {USART(0x40004800), APB1_HZ, BUS_BAUD, 18, IRQ_USART3, PB(10), PB(11), 7},
    {USART(0x40004C00), APB1_HZ, BUS_BAUD, 19, IRQ_UART4, PC(10), PC(11), 8},
    {USART(0x40005000), APB1_HZ, BUS_BAUD, 20, IRQ_UART5, PC(12), PD(2), 8},
    [UART_IMU] = {USART(0x40011400), APB2_HZ, IMU_BAUD, 5, IRQ_USART6, PC(6), PC(7), 8},
    [UART_HOST] = {USART(0x40011000), APB2_HZ, HOST_BAUD, 4, IRQ_USART1, PA(9), PA(10), 7},
};

/* One side moves in and the other out, so neither needs a lock. */
typedef volatile struct {
    uint32_t in, out;
    uint8_t bytes[RING_SIZE];
} ring;

static ring received[UARTS], queued[UARTS - BUSES];
static uint8_t uart_of_irq[IRQS];

static void push(ring *r, uint8_t byte) {
    if (r->in - r->out < RING_SIZE) {
        r->bytes[r->in % RING_SIZE] = byte;
        r->in++;
    }
}

static uint8_t pop(ring *r) {
    uint8_t byte = r->bytes[r->out % RING_SIZE];
    r->out++;
    return byte;
}

void on_uart(void) {
    uint32_t exception;
    __asm__ volatile("mrs %0, ipsr" : "=r"(exception));
    int i = uart_of_irq[exception - 16]; /* the core's own 16 exceptions come first */
    if (uarts[i].regs->sr & (SR_RXNE | SR_ORE)) /* reading both registers clears an overrun */
        push(&received[i], (uint8_t)uarts[i].regs->dr);
}

/* The UART is off meanwhile, since its oversampling may change. */
static void set_baud(const struct uart *u, uint32_t baud) {
    uint32_t divisor = (u->bus_hz + baud / 2) / baud;
    u->regs->cr1 = 0;
    u->regs->cr1 = divisor < 16 ? CR1_OVER8 : 0;
    u->regs->brr = divisor < 16 ? divisor / 8 << 4 | divisor % 8 : divisor;
    u->regs->cr1 |= CR1_UE | CR1_TE | CR1_RE | CR1_RXNEIE;
}

/* Changes the host line's rate once its last byte has left. 0 is the starting rate. */
void uarts_tune_host(uint32_t baud) {
    static uint32_t current;
    const struct uart *u = &uarts[UART_HOST];
    ring *r = &queued[UART_HOST - BUSES];
    if (baud == current || r->in != r->out || !(u->regs->sr & SR_TC))
        return;
    set_baud(u, baud != 0 ? baud : u->baud);
    current = baud;
}

void uarts_start(void) {
    for (uint8_t i = 0; i < UARTS; i++) {
        const struct uart *u = &uarts[i];
        volatile uint32_t *enable = u->bus_hz == APB1_HZ ? &RCC_APB1ENR : &RCC_APB2ENR;
        *enable |= BIT(u->clock_bit);
        pin_set_up(u->tx, PIN_ALTERNATE, u->function);
        pin_set_up(u->rx, PIN_ALTERNATE, u->function);
        if (i < BUSES)
            pin_set_up(DRIVE_PIN(i), PIN_OUTPUT, 0);
        set_baud(u, u->baud);
        uart_of_irq[u->irq] = i;
        NVIC_ISER(u->irq / 32u) = BIT(u->irq % 32);
    }
}

void uarts_pump(void) {
    for (int i = BUSES; i < UARTS; i++) {
        ring *r = &queued[i - BUSES];
        if (r->in != r->out && uarts[i].regs->sr & SR_TXE)
            uarts[i].regs->dr = pop(r);
    }
}

size_t board_read(int uart, uint8_t *bytes, size_t n) {
    ring *r = &received[uart];
    size_t got = 0;
    while (got < n && r->in != r->out)
        bytes[got++] = pop(r);
    uarts_pump(); /* a step lasts longer than a byte to the host */
    return got;
}

/* The bound is many times the 2.5 us of a byte. */
static void await_flag(usart_registers *regs, uint32_t flag) {
    for (int i = 0; i < 400 && !(regs->sr & flag); i++)
        uarts_pump();
}

void board_write(int uart, const uint8_t *bytes, size_t n) {
    if (uart >= BUSES) {
        /* The main loop feeds these UARTs, so at a raised rate a state may have gaps between its bytes. */
        while (n--)
            push(&queued[uart - BUSES], *bytes++);
        return;
    }
    /* A motor packet goes out at once, in 43 us, so that it has no gaps. */
    usart_registers *regs = uarts[uart].regs;
    unsigned pin = DRIVE_PIN(uart);
    GPIO(pin)->bsrr = BIT(pin % 16);
    while (n--) {
        await_flag(regs, SR_TXE);
        regs->dr = *bytes++;
    }
    await_flag(regs, SR_TC); /* TXE comes a byte too early to let go */
    GPIO(pin)->bsrr = BIT(pin % 16 + 16);
}
