/* The firmware as a Linux program: its UARTs are ttys, and its stop pin is two signals. It is for tests:
 * it shares a processor with the runtime, so it is no last line of defence. It does not reopen a lost tty. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#include "pty_baud.h"
#include "trot.h"

#define PASTE(a, b) a##b
#define SPEED(baud) PASTE(B, baud)

static const char usage[] =
    "usage: trot-firmware --imu TTY --bus TTY [--bus TTY ...]\n"
    "Runs the firmware on an IMU and 1 to 4 motor buses, and prints the port for `trot run --port`.\n"
    "SIGUSR1 opens the emergency stop and SIGUSR2 closes it. SIGINT and SIGTERM damp the motors and exit.\n";

/* The far end is a process too, and has to be scheduled. */
const micros board_reply_timeout = 5000;

static trot firmware = {.rate.offered = {4000000, 3000000, 2000000}};
static struct pollfd uarts[UARTS];
static volatile sig_atomic_t stop_open, quit;

micros board_now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (micros)t.tv_sec * 1000000 + t.tv_nsec / 1000;
}

/* A pty has no rate of its own, so this stands in for a UART that has switched to one which the host has not set. */
static void garble_if_wrong_rate(uint8_t *bytes, size_t n) {
    if (firmware.rate.baud != 0 && firmware.rate.baud != pty_baud(uarts[UART_HOST].fd))
        memset(bytes, 0x80, n);
}

size_t board_read(int uart, uint8_t *bytes, size_t n) {
    struct pollfd *u = &uarts[uart];
    if (u->revents == 0)
        return 0;
    ssize_t got = read(u->fd, bytes, n);
    if (got > 0 && uart == UART_HOST)
        garble_if_wrong_rate(bytes, (size_t)got);
    if (got > 0)
        return (size_t)got;
    if (got == 0 || (errno != EAGAIN && errno != EINTR)) { /* unplugged: the core will find it silent */
        close(u->fd);
        u->fd = -1;
    }
    return 0;
}

void board_write(int uart, const uint8_t *bytes, size_t n) {
    ssize_t sent = uarts[uart].fd < 0 ? 0 : write(uarts[uart].fd, bytes, n);
    (void)sent; /* as on a wire, what nobody takes is lost */
}

bool board_stop_open(void) { return stop_open; }

static void on_signal(int number) {
    if (number == SIGUSR1 || number == SIGUSR2)
        stop_open = number == SIGUSR1;
    else
        quit = 1;
}

static void die(const char *what) {
    const char *why = strerror(errno);
    if (errno == EWOULDBLOCK)
        why = "in use by another program";
    else if (errno == ENOTTY)
        why = "not a serial port";
    fprintf(stderr, "trot-firmware: %s: %s\n", what, why);
    exit(2);
}

static int open_raw(const char *path, speed_t speed, bool lock) {
    struct termios t;
    int fd = open(path, O_RDWR | O_NOCTTY | O_NONBLOCK);
    if (fd < 0 || tcgetattr(fd, &t))
        die(path);
    if (lock && flock(fd, LOCK_EX | LOCK_NB))
        die(path);
    cfmakeraw(&t);
    t.c_cflag = (t.c_cflag | CLOCAL | CREAD) & ~(tcflag_t)(CRTSCTS | CSTOPB);
    if (cfsetspeed(&t, speed) || tcsetattr(fd, TCSANOW, &t) || tcflush(fd, TCIFLUSH))
        die(path);
    return fd;
}

static bool open_arguments(int argc, char **argv) {
    int buses = 0;
    for (int i = 1; i + 1 < argc; i += 2)
        if (strcmp(argv[i], "--bus") == 0 && buses < BUSES)
            uarts[buses++].fd = open_raw(argv[i + 1], SPEED(BUS_BAUD), true);
        else if (strcmp(argv[i], "--imu") == 0 && uarts[UART_IMU].fd < 0)
            uarts[UART_IMU].fd = open_raw(argv[i + 1], SPEED(IMU_BAUD), true);
        else
            return false;
    return argc % 2 == 1 && buses > 0 && uarts[UART_IMU].fd >= 0;
}

static const char *open_host_port(void) {
    int fd = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
    if (fd < 0 || grantpt(fd) || unlockpt(fd))
        die("making a pty");
    uarts[UART_HOST].fd = fd;
    open_raw(ptsname(fd), B921600, false); /* held open, so that hosts can come and go */
    return ptsname(fd);
}

/* Three rounds, in case a packet is lost. */
static void leave_motors_damped(void) {
    for (int round = 0; round < 3; round++) {
        poll(NULL, 0, 2); /* lets a reply end first */
        for (int bus = 0; bus < BUSES; bus++)
            motors_broadcast_damping(bus);
    }
}

int main(int argc, char **argv) {
    static const int signals[] = {SIGUSR1, SIGUSR2, SIGINT, SIGTERM, SIGHUP};
    if (argc == 2 && strcmp(argv[1], "--help") == 0) {
        fputs(usage, stdout);
        return 0;
    }
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        signal(signals[i], on_signal);
    for (int i = 0; i < UARTS; i++)
        uarts[i] = (struct pollfd){.fd = -1, .events = POLLIN};
    if (!open_arguments(argc, argv)) {
        fputs(usage, stderr);
        return 2;
    }

    puts(open_host_port());
    fflush(stdout);
    while (!quit) {
        trot_step(&firmware);
        poll(uarts, UARTS, 1);
    }
    leave_motors_damped();
    return 0;
}
