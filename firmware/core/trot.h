/* The firmware. A board zeroes one of these, and calls trot_step at least once a millisecond. */
#ifndef TROT_TROT_H
#define TROT_TROT_H

#include "imu.h"
#include "motors.h"
#include "rate.h"
#include "wire.h"

typedef struct {
    bool rough_clock; /* the board sets this if its oscillator is too inexact for a UART */
    rate rate;        /* a board that offers no rates can ignore this */

    bool in_session;
    bool resuming;   /* the last frame said that the next configure is not an operator's */
    bool ready;      /* every sensor has been heard, or has had its time */
    bool latched;    /* damping until armed again */
    uint8_t sticky;  /* the faults that only arming clears */
    uint8_t causes;  /* the faults that are present now */
    uint8_t tripped; /* the causes that disarmed the robot, until the host has reacted */
    uint8_t request; /* the last request to arm, granted or not */
    uint16_t seq, missed;
    micros last_command;

    robot_config config, offered;
    robot_command command;
    bool following; /* out is an active command of the host's */
    setpoint out[MAX_JOINTS];
    robot_state state;

    wire_parser parser;
    wire_writer writer;
    motors motors;
    imu imu;
} trot;

/* Does what is due, and waits for nothing. */
void trot_step(trot *t);

#endif
