#include "rate.h"

/* In us. It is longer than the watchdog, so that the rate holds while the robot is armed. */
#define FALL_BACK_AFTER 150000

void rate_hear(rate *r, bool ends_frame, micros now) {
    if (!r->doubted)
        r->doubt_since = now;
    r->doubted = !ends_frame;
}

bool rate_switch(rate *r, uint32_t baud, micros now) {
    bool offered = baud == 0;
    for (int i = 0; i < MAX_BAUDS; i++)
        offered = offered || baud == r->offered[i];
    if (offered) {
        r->baud = baud;
        r->doubted = true;
        r->doubt_since = now;
    }
    return offered;
}

/* Mere silence changes nothing, since a host may pause. */
void rate_step(rate *r, micros now) {
    if (r->doubted && now - r->doubt_since >= FALL_BACK_AFTER)
        r->baud = 0;
}
