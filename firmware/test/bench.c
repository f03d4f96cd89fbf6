/* The core on a board whose time and pins are given on standard input, so that tests are deterministic.
 * In: the time (8 bytes), the stop pin (1), and for each UART a length (2) and what has arrived.
 * Out: for each UART a length and what was sent, and then the host line's rate (4).
 * Numbers are in the machine's byte order. */
#include <stdio.h>
#include <stdlib.h>

#include "trot.h"

const micros board_reply_timeout = 500;

static micros now;
static uint8_t stop_open;
static struct {
    uint16_t size, taken;
    uint8_t bytes[UINT16_MAX];
} in[UARTS], out[UARTS];

micros board_now(void) { return now; }

bool board_stop_open(void) { return stop_open; }

size_t board_read(int uart, uint8_t *bytes, size_t n) {
    size_t got = 0;
    while (got < n && in[uart].taken < in[uart].size)
        bytes[got++] = in[uart].bytes[in[uart].taken++];
    return got;
}

void board_write(int uart, const uint8_t *bytes, size_t n) {
    while (n-- && out[uart].size < UINT16_MAX)
        out[uart].bytes[out[uart].size++] = *bytes++;
}

static void take(void *to, size_t n) {
    if (fread(to, 1, n, stdin) != n)
        exit(0);
}

int main(void) {
    static trot firmware = {.rate.offered = {4000000, 3000000, 2000000}};
    for (;;) {
        take(&now, sizeof now);
        take(&stop_open, 1);
        for (int i = 0; i < UARTS; i++) {
            take(&in[i].size, 2);
            take(in[i].bytes, in[i].size);
            in[i].taken = out[i].size = 0;
        }
        for (bool more = true; more;) {
            trot_step(&firmware);
            more = false;
            for (int i = 0; i < UARTS; i++)
                more |= in[i].taken < in[i].size;
        }
        for (int i = 0; i < UARTS; i++) {
            fwrite(&out[i].size, 2, 1, stdout);
            fwrite(out[i].bytes, 1, out[i].size, stdout);
        }
        fwrite(&firmware.rate.baud, 4, 1, stdout);
        fflush(stdout);
    }
}
