#ifndef TROT_PTY_BAUD_H
#define TROT_PTY_BAUD_H

#include <stdint.h>

/* The rate that a pty's client has set, or 0. */
uint32_t pty_baud(int fd);

#endif
