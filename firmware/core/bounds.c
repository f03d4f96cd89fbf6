#include "bounds.h"

#include <float.h>

#include "m8010.h"
#include "wire.h"

#define FENCE_TIME 0.01f /* s that a joint is taken to be ahead: a few rounds of its bus */

/* Keeps the first setting that is out of range. */
static void check(refusal *r, const char *setting, float value, float min, float max) {
    if (r->text == NULL && !within(value, min, max))
        *r = (refusal){REFUSED_RANGE, r->joint, value, min, max, setting};
}

static void check_joint(refusal *r, const joint_config *j) {
    check(r, "the motor model", j->model, 0, 0);
    check(r, "the bus", j->bus, 0, BUSES - 1);
    check(r, "the motor id", j->id, 0, M8010_BROADCAST - 1);
    check(r, "the gear ratio", j->gear, 1, CEILING_GEAR);
    check(r, "the zero", j->zero, -2 * CEILING_ANGLE, 2 * CEILING_ANGLE);
    if (!is_wheel(j)) {
        check(r, "the lower limit", j->min, -CEILING_ANGLE, CEILING_ANGLE);
        check(r, "the upper limit", j->max, j->min, CEILING_ANGLE);
    }
    check(r, "the rest angle", j->rest, j->min, j->max);
    check(r, "the speed limit", j->max_velocity, 0, CEILING_VELOCITY);
    check(r, "the torque limit", j->max_torque, 0.1f, CEILING_TORQUE);
    check(r, "the kp limit", j->max_kp, 0, CEILING_KP);
    check(r, "the kd limit", j->max_kd, 0, CEILING_KD);
    /* A gain that the motor rounded to nothing would turn damping into a free fall. */
    check(r, "the damping kd", j->damp_kd, 2 * M8010_GAIN_STEP * j->gear * j->gear, j->max_kd);
}

refusal bounds_judge(const robot_config *c) {
    refusal r = {.joint = NO_JOINT};
    const float *q = c->mounting;
    check(&r, "the protocol version", c->version, WIRE_VERSION, WIRE_VERSION);
    check(&r, "the number of joints", c->joints, 1, MAX_JOINTS);
    float squared_length = q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3];
    /* The host has scaled it to 1, so this allows only for rounding. */
    check(&r, "the mounting's squared length", squared_length, 0.999f, 1.001f);
    for (uint8_t i = 0; i < c->joints && r.text == NULL; i++) {
        const joint_config *j = &c->joint[i];
        r.joint = i;
        check_joint(&r, j);
        for (const joint_config *other = c->joint; other < j; other++)
            if (other->bus == j->bus && other->id == j->id)
                r = (refusal){REFUSED_OTHER, i, 0, 0, 0, "an earlier joint has the same bus and motor id"};
    }
    return r;
}

static bool finite(float v) { return within(v, -FLT_MAX, FLT_MAX); }

/* Holds a setpoint to the limits on the fields that only an active command uses. */
static bool can_follow(const setpoint *s, const joint_config *j) {
    return within(s->position, j->min, j->max) &&
           within(s->kp, 0, j->max_kp) &&
           within(s->velocity, -j->max_velocity, j->max_velocity) &&
           within(s->torque, -j->max_torque, j->max_torque);
}

bool bounds_allow(const robot_config *c, const robot_command *command) {
    for (int i = 0; i < c->joints; i++) {
        const joint_config *j = &c->joint[i];
        const setpoint *s = &command->joint[i];
        if (!(finite(s->position) && finite(s->velocity) && finite(s->kp) && finite(s->kd) && finite(s->torque)))
            return false;
        if (command->drive >= DRIVE_DAMP && !within(s->kd, 0, j->max_kd))
            return false;
        /* A spring on a wheel's angle could unwind for ever. */
        if (command->drive >= DRIVE_ACTIVE && is_wheel(j) && s->kp != 0)
            return false;
        if (command->drive >= DRIVE_ACTIVE && !can_follow(s, j))
            return false;
    }
    return true;
}

setpoint bounds_fence(setpoint s, const joint_state *state, const joint_config *j) {
    float ahead = state->position + state->velocity * FENCE_TIME;
    float outward = 0; /* the direction of the stop that the joint is at */
    if (ahead >= j->max)
        outward = 1;
    else if (ahead <= j->min)
        outward = -1;
    if (s.kp != 0)
        return s;
    if (s.torque * outward > 0)
        s.torque = 0;
    if (s.velocity * outward > 0)
        s.velocity = 0;
    if (state->velocity * outward > 0 && s.velocity == 0 && s.kd < j->damp_kd)
        s.kd = j->damp_kd;
    return s;
}

setpoint bounds_soften(setpoint s, const joint_state *state, float max_torque) {
    float torque = s.kp * (s.position - state->position) + s.kd * (s.velocity - state->velocity) + s.torque;
    if (!within(torque, -max_torque, max_torque)) {
        float scale = max_torque / (torque < 0 ? -torque : torque);
        s.kp *= scale;
        s.kd *= scale;
        s.torque *= scale;
    }
    return s;
}
