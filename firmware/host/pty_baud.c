/* In a file of its own, since the kernel's terminal header clashes with the C library's. */
#include <asm/termbits.h>
#include <sys/ioctl.h>

#include "pty_baud.h"

uint32_t pty_baud(int fd) {
    struct termios2 t;
    return ioctl(fd, TCGETS2, &t) == 0 ? t.c_ospeed : 0;
}
