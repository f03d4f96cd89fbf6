#include "motors.h"

#include "bounds.h"

#define ROUND_PERIOD 2000    /* us between packets to one motor */
#define BROADCAST_TIME 10000 /* us; five rounds, so one lost packet does not matter */
#define SILENT_AFTER 50000   /* us; 25 rounds, and well within the watchdog's time */
#define SILENT_PACKETS 3     /* so that a stall of our own is not blamed on a motor */
#define BROADCAST_KD 0.05f   /* at the rotor; 2 N m s/rad after the motor's own gears */
/* Half a turn from rest, the next turn fits as well. */
#define REST_TOLERANCE (M8010_TURN / 3)
/* A mean of 0.1 rad/s, which a damped robot passes while it sinks. Angles are far less noisy than speeds. */
#define STILL_WITHIN 0.05f /* rad at the joint */
#define STILL_TIME 500000  /* us */

static float ratio(const joint_config *j) { return j->reversed ? -j->gear : j->gear; }

static float to_rotor(const joint_config *j, float angle) { return angle * ratio(j) + j->zero * j->gear; }

void motors_remap(motors *m, const robot_config *from, const robot_config *to, bool resumed, micros now) {
    bool same = from->joints == to->joints;
    for (int i = 0; same && i < to->joints; i++) {
        const joint_config *a = &from->joint[i], *b = &to->joint[i];
        same = a->bus == b->bus && a->id == b->id && ratio(a) == ratio(b) && a->zero == b->zero;
    }
    for (int i = 0; !resumed && i < MAX_JOINTS; i++)
        m->motor[i].doubted = false;
    if (same)
        return;
    m->moved_at = now;
    /* A motor that has left the map would keep its last command for ever. */
    m->broadcast_until = now + BROADCAST_TIME;
    for (int i = 0; i < MAX_JOINTS; i++)
        m->motor[i] = (motor){.heard_at = m->broadcast_until, .doubted = resumed};
}

static void take_reply(motor *m, const joint_config *j, const m8010_reply *reply, joint_state *s) {
    static const uint8_t statuses[8] = {MOTOR_OK,      MOTOR_TOO_HOT, MOTOR_OVERCURRENT, MOTOR_VOLTAGE,
                                        MOTOR_ENCODER, MOTOR_OTHER,   MOTOR_OTHER,       MOTOR_OTHER};
    s->status = statuses[reply->error];
    /* One turn of a wheel is as good as any other. */
    if (!m->located && !is_wheel(j)) {
        float from_rest = reply->position - to_rotor(j, j->rest);
        int32_t nearest = (int32_t)(from_rest / M8010_TURN + (from_rest < 0 ? -0.5f : 0.5f));
        m->turns = M8010_TURN * (float)nearest;
        if (s->status == MOTOR_OK && m->doubted)
            s->status = MOTOR_LOST_TURN;
        if (s->status == MOTOR_OK && !within(from_rest - m->turns, -REST_TOLERANCE, REST_TOLERANCE))
            s->status = MOTOR_ENCODER;
    }
    s->position = (reply->position - m->turns - to_rotor(j, 0)) / ratio(j);
    s->velocity = reply->velocity / ratio(j);
    s->torque = reply->torque * ratio(j);
    s->temperature = reply->temperature;
    m->heard = true;
    m->unanswered = 0;
}

static bool has_moved(motor *m, const joint_config *j, float position) {
    bool moved = !within((position - m->anchor) / j->gear, -STILL_WITHIN, STILL_WITHIN);
    if (moved)
        m->anchor = position;
    return moved;
}

static void read_bus(motors *m, int b, const robot_config *c, joint_state *state, micros now) {
    motor_bus *bus = &m->bus[b];
    uint8_t bytes[64];
    m8010_reply reply;
    size_t n = board_read(b, bytes, sizeof bytes);
    for (size_t k = 0; k < n; k++) {
        if (!m8010_feed(&bus->parser, bytes[k], &reply))
            continue;
        if (reply.id == bus->awaited)
            bus->quiet_until = now;
        for (int i = 0; i < c->joints; i++)
            if (c->joint[i].bus == b && c->joint[i].id == reply.id) {
                take_reply(&m->motor[i], &c->joint[i], &reply, &state[i]);
                m->motor[i].heard_at = now;
                if (has_moved(&m->motor[i], &c->joint[i], reply.position))
                    m->moved_at = now;
            }
    }
}

bool motors_receive(motors *m, const robot_config *c, joint_state *state, micros now) {
    bool known = true;
    for (int b = 0; b < BUSES; b++)
        read_bus(m, b, c, state, now);
    for (int i = 0; i < c->joints; i++) {
        motor *one = &m->motor[i];
        if (one->unanswered == SILENT_PACKETS && now - one->heard_at >= SILENT_AFTER) {
            state[i].status = MOTOR_SILENT;
            /* It may have lost power, and the robot may be in any pose by now. */
            one->doubted = one->doubted || one->located;
            one->located = false;
            m->moved_at = now;
        } else if (!one->heard) {
            known = false;
        }
    }
    return known;
}

static void send_packet(int bus, uint8_t id, const setpoint *rotor) {
    uint8_t packet[M8010_COMMAND_SIZE];
    m8010_encode(packet, id, M8010_CLOSED_LOOP, rotor);
    board_write(bus, packet, sizeof packet);
}

void motors_broadcast_damping(int bus) { send_packet(bus, M8010_BROADCAST, &(setpoint){.kd = BROADCAST_KD}); }

static void send_joint(motor *m, const joint_config *j, setpoint s) {
    float r = ratio(j);
    setpoint rotor = {
        .position = to_rotor(j, s.position) + m->turns,
        .velocity = s.velocity * r,
        .kp = s.kp / (r * r),
        .kd = s.kd / (r * r),
        .torque = s.torque / r,
    };
    /* The packet cuts toward zero, which would take 6 % off a kd of 0.5. */
    rotor.kp += M8010_GAIN_STEP / 2;
    rotor.kd += M8010_GAIN_STEP / 2;
    send_packet(j->bus, j->id, &rotor);
    if (m->unanswered < SILENT_PACKETS)
        m->unanswered++;
}

/* The first joint on the bus, from a given one on; c->joints or more if there is none. */
static int next_joint(const robot_config *c, int bus, int from) {
    while (from < c->joints && c->joint[from].bus != bus)
        from++;
    return from;
}

void motors_send(motors *m, const robot_config *c, const setpoint *out, bool following, const joint_state *state,
                 micros now) {
    for (int b = 0; b < BUSES; b++) {
        motor_bus *bus = &m->bus[b];
        if (now < bus->quiet_until)
            continue;
        int i = next_joint(c, b, bus->next);
        if (i >= c->joints) { /* the round is over */
            if (now < bus->next_round)
                continue;
            bus->next_round = now + ROUND_PERIOD;
            i = next_joint(c, b, 0);
        }
        if (i >= c->joints || now < m->broadcast_until) { /* nothing is mapped to this bus, or the map is new */
            motors_broadcast_damping(b);
            bus->next = MAX_JOINTS;
            continue;
        }

        setpoint s = following ? bounds_fence(out[i], &state[i], &c->joint[i]) : out[i];
        send_joint(&m->motor[i], &c->joint[i], bounds_soften(s, &state[i], c->joint[i].max_torque));
        bus->next = i + 1;
        bus->awaited = c->joint[i].id;
        bus->quiet_until = board_now() + board_reply_timeout;
    }
}

void motors_hurry(motors *m) {
    for (int b = 0; b < BUSES; b++)
        m->bus[b].next_round = 0;
}

bool motors_still(const motors *m, micros now) { return now - m->moved_at >= STILL_TIME; }

void motors_locate(motors *m) {
    for (int i = 0; i < MAX_JOINTS; i++)
        m->motor[i].located = true;
}
