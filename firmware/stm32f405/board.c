/* Clocks, time, pins, the hardware watchdog and the main loop. */
#include "chip.h"
#include "trot.h"

#ifndef CRYSTAL_MHZ
#define CRYSTAL_MHZ 8
#endif
#define INTERNAL_MHZ 16
#define STOP_PIN PB(0) /* pulled up; the closed stop circuit grounds it */

/* A reply takes 40 us; the rest is for the motor to turn round. */
const micros board_reply_timeout = 500;

static volatile micros tick_start;

void on_systick(void) { tick_start += 1000; }

micros board_now(void) {
    static micros latest;
    micros start, now;
    do {
        start = tick_start;
        now = start + (SYSTICK_RVR - SYSTICK_CVR) / CORE_MHZ;
    } while (start != tick_start);
    if (now > latest) /* the counter wraps a moment before its interrupt runs */
        latest = now;
    return latest;
}

bool board_stop_open(void) { return GPIO(STOP_PIN)->idr & BIT(STOP_PIN % 16); }

static void set_field(volatile uint32_t *reg, unsigned index, unsigned width, uint32_t value) {
    *reg = (*reg & ~((BIT(width) - 1) << index * width)) | value << index * width;
}

void pin_set_up(unsigned pin, uint32_t mode, uint32_t function) {
    gpio_registers *port = GPIO(pin);
    set_field(&port->afr[pin % 16 / 8], pin % 8, 4, function);
    set_field(&port->ospeedr, pin % 16, 2, 2);                /* fast */
    set_field(&port->pupdr, pin % 16, 2, mode != PIN_OUTPUT); /* up, so a loose line is idle or open */
    set_field(&port->moder, pin % 16, 2, mode);
}

/* Gives up after about 30 ms at the reset clock. */
static bool await(volatile uint32_t *reg, uint32_t mask, uint32_t value) {
    for (int i = 0; i < 50000; i++) {
        IWDG_KR = IWDG_FEED;
        if ((*reg & mask) == value)
            return true;
    }
    return false;
}

/* Returns whether the crystal runs; if not, the internal oscillator serves. Without
 * the PLL every baud rate is wrong, so that no host can arm the board. */
static bool start_clock(void) {
    enum { HSE_ON = BIT(16), HSE_READY = BIT(17), PLL_ON = BIT(24), PLL_READY = BIT(25), FROM_HSE = BIT(22) };
    RCC_CR |= HSE_ON;
    bool crystal = await(&RCC_CR, HSE_READY, HSE_READY);
    uint32_t input = crystal ? FROM_HSE | CRYSTAL_MHZ : INTERNAL_MHZ;
    /* The PLL divides its input to 1 MHz, multiplies that by 288, and halves it. Reserved bits are kept. */
    RCC_PLLCFGR = (RCC_PLLCFGR & 0xF0BC8000) | input | 2 * CORE_MHZ << 6 | 6u << 24;
    RCC_CR |= PLL_ON;
    FLASH_ACR = 4 | BIT(8) | BIT(9) | BIT(10); /* wait states, prefetch, caches */
    RCC_CFGR = 5u << 10 | 4u << 13;            /* APB1 at a quarter, APB2 at a half */
    if (await(&RCC_CR, PLL_READY, PLL_READY) && await(&FLASH_ACR, 7, 4)) {
        RCC_CFGR |= 2;                      /* the core runs from the PLL */
        await(&RCC_CFGR, 3u << 2, 2u << 2); /* and says so */
    }
    SYSTICK_RVR = CORE_MHZ * 1000 - 1;
    SYSTICK_CVR = 0;
    SYSTICK_CSR = 7; /* on, with its interrupt, from the core's clock */
    return crystal;
}

void board_run(void) {
    static trot firmware;
    IWDG_KR = IWDG_START;
    IWDG_KR = IWDG_UNLOCK;
    IWDG_PR = 0;    /* 32 kHz / 4 */
    IWDG_RLR = 160; /* 20 ms */
    firmware.rough_clock = !start_clock();
    if (!firmware.rough_clock) /* each of these divides APB2_HZ */
        firmware.rate = (rate){.offered = {4000000, 3000000, 2000000}};
    RCC_AHB1ENR |= 0xF; /* ports A to D */
    (void)RCC_AHB1ENR;  /* gives their clock time to start */
    pin_set_up(STOP_PIN, PIN_INPUT, 0);
    uarts_start();
    for (;;) {
        trot_step(&firmware);
        uarts_pump();
        uarts_tune_host(firmware.rate.baud);
        IWDG_KR = IWDG_FEED; /* here alone: no interrupt can hide a hang */
    }
}
