/* What the host may ask for. */
#ifndef TROT_BOUNDS_H
#define TROT_BOUNDS_H

#include "robot.h"

/* Ceilings at the joint, which no configuration can raise. They leave room
 * for a knee with a further reduction after the motor's own. */
#define CEILING_ANGLE (2 * PI) /* rad */
#define CEILING_VELOCITY 50.0f /* rad/s */
#define CEILING_TORQUE 60.0f   /* N m */
#define CEILING_KP 500.0f      /* N m/rad */
#define CEILING_KD 20.0f       /* N m s/rad */
#define CEILING_GEAR 50.0f

/* The first thing that is wrong with a configuration; text is NULL if nothing is. */
refusal bounds_judge(const robot_config *c);

/* Whether the command is finite, and within the limits in the fields that its drive uses. */
bool bounds_allow(const robot_config *c, const robot_command *command);

/* Keeps a joint that follows a speed or a torque off its end stops, since a host that stalls leaves such a command
 * standing until the watchdog trips. At a stop, what pushes toward it is dropped, and motion toward it is damped. */
setpoint bounds_fence(setpoint s, const joint_state *state, const joint_config *j);

/* Scales gains and feed-forward down until the torque that they give in this state is within max_torque. */
setpoint bounds_soften(setpoint s, const joint_state *state, float max_torque);

#endif
