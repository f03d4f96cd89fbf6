/* The host line's baud rate: raised when a host asks, and back at the starting one when that host is gone. */
#ifndef TROT_RATE_H
#define TROT_RATE_H

#include "board.h"

#define MAX_BAUDS 4

typedef struct {
    /* The board sets these: the rates to which its host UART can switch, and then zeros. */
    uint32_t offered[MAX_BAUDS];
    /* The board follows this, as soon as what it has queued is sent. 0 is the starting rate. */
    uint32_t baud;

    bool doubted; /* a switch or some bytes have come, and no sound frame since */
    micros doubt_since;
} rate;

/* Returns false for a rate that is not offered. */
bool rate_switch(rate *r, uint32_t baud, micros now);

/* Takes note of one byte from the host. */
void rate_hear(rate *r, bool ends_frame, micros now);

void rate_step(rate *r, micros now);

#endif
