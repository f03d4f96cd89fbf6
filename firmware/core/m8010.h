/* Packets of the Unitree GO-M8010-6. Every value is at the rotor. */
#ifndef TROT_M8010_H
#define TROT_M8010_H

#include "robot.h"

#define M8010_COMMAND_SIZE 17
#define M8010_REPLY_SIZE 16
#define M8010_BROADCAST 15  /* every motor obeys, and none replies */
#define M8010_CLOSED_LOOP 1 /* the mode that follows a setpoint */
#define M8010_TURN 6.2832f  /* the motor's own value of 2 pi */
#define M8010_GAIN_STEP (25.6f / 32768)

typedef struct {
    uint8_t id, mode, error;
    int8_t temperature;
    float torque, velocity, position;
} m8010_reply;

/* All zeros is a parser that is ready. */
typedef struct {
    size_t size;
    uint8_t bytes[M8010_REPLY_SIZE];
} m8010_parser;

/* Clamps each value to its field. NaN becomes 0. */
void m8010_encode(uint8_t packet[M8010_COMMAND_SIZE], uint8_t id, uint8_t mode, const setpoint *s);

/* Takes one byte, and fills in reply if that ends a sound one. */
bool m8010_feed(m8010_parser *p, uint8_t byte, m8010_reply *reply);

#endif
