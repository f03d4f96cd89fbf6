/* The motor buses: who is asked when, and between joint and rotor. */
#ifndef TROT_MOTORS_H
#define TROT_MOTORS_H

#include "m8010.h"

typedef struct {
    bool heard;      /* since it was mapped */
    bool located;    /* turns is fixed */
    bool doubted;    /* turns was lost while a host ran, and no operator has confirmed the rest pose since */
    uint8_t unanswered; /* packets in a row, up to SILENT_PACKETS */
    float anchor;    /* rad at the rotor: where it was last seen to move */
    float turns;     /* rad at the rotor: the whole turns lost at power-off */
    micros heard_at;
} motor;

typedef struct {
    m8010_parser parser;
    int next;    /* the joint from which the round goes on */
    int awaited; /* the id last asked */
    micros quiet_until, next_round;
} motor_bus;

/* All zeros broadcasts damping on every bus. */
typedef struct {
    micros broadcast_until;
    micros moved_at; /* when a motor last moved, or was silent */
    motor motor[MAX_JOINTS];
    motor_bus bus[BUSES];
} motors;

/* Changes from one map to another. Turn counts are kept if no motor moves in it.
 * A session that is not resumed was started by an operator, and so with the robot in its rest pose. */
void motors_remap(motors *m, const robot_config *from, const robot_config *to, bool resumed, micros now);

/* Reads replies into state. Returns false while a newly mapped motor has neither answered nor timed out. */
bool motors_receive(motors *m, const robot_config *c, joint_state *state, micros now);

/* Sends each bus its next packet, if one is due. following says that out is the host's active command. */
void motors_send(motors *m, const robot_config *c, const setpoint *out, bool following, const joint_state *state,
                 micros now);

/* Starts the next rounds early, for setpoints that have changed. */
void motors_hurry(motors *m);

/* Whether no joint has moved for half a second. */
bool motors_still(const motors *m, micros now);

/* Takes every joint to be within a third of a rotor turn of its rest angle, unless it is located already. */
void motors_locate(motors *m);

/* Tells every motor on a bus to damp, with no need of a map. */
void motors_broadcast_damping(int bus);

#endif
