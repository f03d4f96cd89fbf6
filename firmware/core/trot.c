/* Sessions, arming and the reasons to damp. Only this file decides what the motors are told. */
#include "trot.h"

#include "bounds.h"

#define WATCHDOG_MS 100
/* Early by one round of the buses, so that damping has begun by the timeout. */
#define TRIP_AFTER ((WATCHDOG_MS - 2) * 1000)

static void damp(trot *t) {
    t->following = false;
    for (int i = 0; i < t->config.joints; i++)
        t->out[i] = (setpoint){.kd = t->config.joint[i].damp_kd};
}

/* Disarms and damps until the next arming. The faults in sticky are reported until then. */
static void latch(trot *t, uint8_t sticky) {
    if (!t->latched)
        motors_hurry(&t->motors);
    t->state.armed = false;
    t->latched = true;
    t->sticky |= sticky;
    damp(t);
}

/* A loose wire can be whole again by the next poll, and the host must still learn of it. */
static void keep_causes(trot *t, bool keep) {
    t->tripped = keep ? t->causes : 0;
    for (int i = 0; i < MAX_JOINTS; i++)
        t->state.joint[i].tripped = keep ? t->state.joint[i].status : MOTOR_OK;
}

/* Reads the sensors, and damps for any fault. */
static void supervise(trot *t, micros now) {
    imu_step(&t->imu, now);
    t->ready = motors_receive(&t->motors, &t->config, t->state.joint, now) && t->imu.started;
    t->causes = board_stop_open() ? FAULT_STOP : 0;
    if (t->ready && imu_failed(&t->imu, now))
        t->causes |= FAULT_IMU;
    for (int i = 0; t->ready && i < t->config.joints; i++)
        if (t->state.joint[i].status != MOTOR_OK)
            t->causes |= FAULT_MOTOR;

    if (t->state.armed && t->causes)
        keep_causes(t, true);
    if (t->state.armed && now - t->last_command >= TRIP_AFTER)
        latch(t, FAULT_WATCHDOG);
    if (t->causes)
        latch(t, 0);
}

/* Acts on a whole or a short command. */
static void obey(trot *t, const wire_frame *frame, micros now) {
    robot_command *c = &t->command;
    if (!wire_get_command(frame, c, t->config.joints)) {
        t->missed++;
        return;
    }

    /* A request's number is spent even if its command is refused. */
    bool asks_to_arm = c->drive == DRIVE_ARM && c->request != t->request;
    if (asks_to_arm)
        t->request = c->request;
    if (!bounds_allow(&t->config, c)) {
        latch(t, FAULT_COMMAND);
        return;
    }

    t->last_command = now;
    if (asks_to_arm || c->drive < DRIVE_ACTIVE) /* the host has reacted */
        keep_causes(t, false);
    if (asks_to_arm && t->ready && !t->causes) {
        motors_locate(&t->motors);
        t->state.armed = true;
        t->latched = false;
        t->sticky = 0;
    }
    if (c->drive == DRIVE_LIMP)
        t->state.armed = false;

    motors_hurry(&t->motors);
    if (t->latched || (c->drive >= DRIVE_ACTIVE && !t->state.armed)) {
        damp(t);
        return;
    }
    t->following = c->drive >= DRIVE_ACTIVE;
    for (int i = 0; i < t->config.joints; i++)
        if (t->following)
            t->out[i] = c->joint[i];
        else
            t->out[i] = (setpoint){.kd = c->drive == DRIVE_DAMP ? c->joint[i].kd : 0};
}

static uint16_t link_errors(const trot *t) { return (uint16_t)(t->missed + t->parser.damaged); }

/* Ends the session under way, whether or not it takes the new one. */
static void configure(trot *t, const wire_frame *frame, bool resumed, micros now) {
    refusal r = {REFUSED_OTHER, NO_JOINT, 0, 0, 0, "the configuration is malformed"};
    if (t->state.armed)
        latch(t, 0);
    if (wire_get_config(frame, &t->offered))
        r = bounds_judge(&t->offered);
    t->in_session = r.text == NULL;
    if (!t->in_session) {
        wire_begin(&t->writer, WIRE_REFUSAL, frame->seq);
        wire_put_refusal(&t->writer, &r);
        return;
    }
    motors_remap(&t->motors, &t->config, &t->offered, resumed, now);
    t->config = t->offered;
    t->seq = frame->seq;
    t->command.taken = false;
    keep_causes(t, false);
    t->ready = false; /* until the next step has looked at this map's motors */
    damp(t);
    wire_begin(&t->writer, WIRE_ACCEPT, frame->seq);
    wire_put_accept(&t->writer, t->request, link_errors(t));
}

static void report(trot *t, micros now) {
    micros oldest = imu_heard_at(&t->imu);
    for (int i = 0; i < t->config.joints; i++)
        if (t->motors.motor[i].heard_at < oldest)
            oldest = t->motors.motor[i].heard_at;
    t->state.age = now - oldest;
    t->state.faults = t->sticky | t->tripped | t->causes;
    t->state.link_errors = link_errors(t);
    imu_report(&t->imu, t->config.mounting, &t->state);
    wire_begin(&t->writer, WIRE_STATE, t->seq);
    wire_put_state(&t->writer, &t->state, t->config.joints);
}

/* Answers the frames with which a host finds the fastest rate. Returns false for any other, or a malformed one. */
static bool negotiate(trot *t, const wire_frame *frame, micros now) {
    uint32_t baud;
    if (frame->kind == WIRE_QUERY) {
        wire_begin(&t->writer, WIRE_OFFER, frame->seq);
        wire_put_offer(&t->writer, t->rate.offered, MAX_BAUDS);
        return true;
    }
    if (frame->kind == WIRE_SWITCH) {
        if (!wire_get_baud(frame, &baud) || !rate_switch(&t->rate, baud, now))
            return false;
        wire_begin(&t->writer, WIRE_SWITCHED, frame->seq);
        wire_put(&t->writer, baud, 4);
        return true;
    }
    if (frame->kind == WIRE_ECHO && frame->size <= WIRE_MAX_ECHO) {
        wire_begin(&t->writer, WIRE_ECHOED, frame->seq);
        for (size_t i = 0; i < frame->size; i++)
            wire_put(&t->writer, frame->payload[i], 1);
        return true;
    }
    return false;
}

/* Returns whether it has begun a reply, which it does once every sensor has been heard. */
static bool answer_poll(trot *t, micros now) {
    if (!t->ready)
        return false;
    /* Turns are settled only at a poll, so that the pose which is assumed is one that a host shows. One joint that
     * is off its rest angle says that the others may be a whole turn from theirs, so it is all or none. */
    if (!(t->causes & FAULT_MOTOR) && motors_still(&t->motors, now))
        motors_locate(&t->motors);
    report(t, now);
    return true;
}

/* Returns whether it has begun a reply. */
static bool handle(trot *t, const wire_frame *frame, micros now) {
    uint16_t skipped = (uint16_t)(frame->seq - t->seq - 1);
    bool resumed = t->resuming;
    t->resuming = frame->kind == WIRE_RESUME;
    if (t->resuming)
        return false;
    if (frame->kind == WIRE_HELLO) {
        wire_begin(&t->writer, WIRE_INFO, frame->seq);
        wire_put_info(&t->writer, WATCHDOG_MS, t->rough_clock, "trot firmware");
        return true;
    }
    if (frame->kind == WIRE_CONFIGURE) {
        configure(t, frame, resumed, now);
        return true;
    }
    if (negotiate(t, frame, now))
        return true;

    bool known = frame->kind == WIRE_POLL || frame->kind == WIRE_COMMAND || frame->kind == WIRE_SHORT;
    if (known && !t->in_session) {
        wire_begin(&t->writer, WIRE_NO_SESSION, frame->seq);
        return true;
    }
    if (!known || skipped >= 0x7FFF) { /* not for us, repeated or late */
        t->missed++;
        return false;
    }
    t->seq = frame->seq;
    t->missed = (uint16_t)(t->missed + skipped);
    if (frame->kind == WIRE_POLL)
        return answer_poll(t, now);
    obey(t, frame, now);
    return false;
}

void trot_step(trot *t) {
    uint8_t bytes[256];
    wire_frame frame;
    micros now = board_now();
    supervise(t, now);

    size_t n = board_read(UART_HOST, bytes, sizeof bytes);
    for (size_t i = 0; i < n; i++) {
        bool sound = wire_feed(&t->parser, bytes[i], &frame);
        rate_hear(&t->rate, sound, now);
        if (sound && handle(t, &frame, now)) {
            wire_end(&t->writer);
            board_write(UART_HOST, t->writer.bytes, t->writer.size);
        }
    }

    rate_step(&t->rate, now);
    motors_send(&t->motors, &t->config, t->out, t->following, t->state.joint, now);
}
