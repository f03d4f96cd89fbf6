/* The registers of the STM32F405 that this port uses. */
#ifndef TROT_CHIP_H
#define TROT_CHIP_H

#include <stdint.h>

/* Not the usual 168: from that, the UARTs on APB1 cannot divide down to 4 Mbaud. */
#define CORE_MHZ 144
#define APB1_HZ 36000000
#define APB2_HZ 72000000

#define REG(address) (*(volatile uint32_t *)(address))
#define BIT(n) (1u << (n))

#define RCC_CR REG(0x40023800)
#define RCC_PLLCFGR REG(0x40023804)
#define RCC_CFGR REG(0x40023808)
#define RCC_AHB1ENR REG(0x40023830)
#define RCC_APB1ENR REG(0x40023840)
#define RCC_APB2ENR REG(0x40023844)
#define FLASH_ACR REG(0x40023C00)
#define IWDG_KR REG(0x40003000)
#define IWDG_PR REG(0x40003004)
#define IWDG_RLR REG(0x40003008)
#define SYSTICK_CSR REG(0xE000E010)
#define SYSTICK_RVR REG(0xE000E014)
#define SYSTICK_CVR REG(0xE000E018)
#define NVIC_ISER(n) REG(0xE000E100 + 4 * (n))
#define SCB_VTOR REG(0xE000ED08)
#define SCB_AIRCR REG(0xE000ED0C)
#define SCB_CPACR REG(0xE000ED88)

enum { IWDG_UNLOCK = 0x5555, IWDG_FEED = 0xAAAA, IWDG_START = 0xCCCC };

typedef volatile struct {
    uint32_t moder, otyper, ospeedr, pupdr, idr, odr, bsrr, lckr, afr[2];
} gpio_registers;

/* A pin is its port's number times 16, plus its own. */
#define PA(n) (n)
#define PB(n) (16 + (n))
#define PC(n) (32 + (n))
#define PD(n) (48 + (n))
#define GPIO(pin) ((gpio_registers *)(0x40020000u + 0x400u * ((pin) / 16u)))

enum { PIN_INPUT, PIN_OUTPUT, PIN_ALTERNATE };

typedef volatile struct {
    uint32_t sr, dr, brr, cr1;
} usart_registers;

enum { SR_ORE = BIT(3), SR_RXNE = BIT(5), SR_TC = BIT(6), SR_TXE = BIT(7) };
enum { CR1_RE = BIT(2), CR1_TE = BIT(3), CR1_RXNEIE = BIT(5), CR1_UE = BIT(13), CR1_OVER8 = BIT(15) };
enum { IRQ_USART1 = 37, IRQ_USART2, IRQ_USART3, IRQ_UART4 = 52, IRQ_UART5, IRQ_USART6 = 71, IRQS = 82 };

/* board.c */
void board_run(void);
void on_systick(void);
void pin_set_up(unsigned pin, uint32_t mode, uint32_t function);

/* uart.c */
void uarts_start(void);
void uarts_pump(void);
void uarts_tune_host(uint32_t baud);
void on_uart(void);

#endif
