/* All that the core needs from a board. No call may wait without a bound. */
#ifndef TROT_BOARD_H
#define TROT_BOARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BUSES 4
#define BUS_BAUD 4000000
#define IMU_BAUD 115200

/* The motor buses are UARTs 0 to BUSES - 1. */
enum { UART_IMU = BUSES, UART_HOST, UARTS };

typedef int64_t micros; /* wide enough never to wrap */

/* How long a bus stays quiet for a motor's reply. */
extern const micros board_reply_timeout;

micros board_now(void);

/* Takes up to n of the bytes that have arrived, and returns how many. */
size_t board_read(int uart, uint8_t *bytes, size_t n);

/* Sends or queues the bytes, and drops what does not fit. On a bus it leaves the line released. */
void board_write(int uart, const uint8_t *bytes, size_t n);

/* Whether the emergency-stop circuit is open. */
bool board_stop_open(void);

#endif
