/* The payloads. */
#include "wire.h"

#define SIGNALS 7 /* torque, temperature, acceleration */
#define ROUGH_CLOCK 0x80 /* shares a byte with them */
#define CONFIG_SIZE(joints) (18u + 48u * (joints))
#define AGE_UNIT 10 /* us */
#define OFFERS_SHORT 1
#define COMMAND_HEADER 2 /* drive and request number */
#define SHORT_HEADER 5   /* those, the base's number, and the set of fields */

enum { POSITION = 1, VELOCITY = 2, KP = 4, KD = 8, TORQUE = 16, ALL_FIELDS = 31 };

typedef union {
    float value;
    uint32_t bits;
} float_bits;

static uint32_t get(const uint8_t **at, int bytes) {
    uint32_t value = 0;
    for (int i = 0; i < bytes; i++) {
        value |= (uint32_t)**at << 8 * i;
        (*at)++;
    }
    return value;
}

static float get_f32(const uint8_t **at) { return (float_bits){.bits = get(at, 4)}.value; }

static float get_f16(const uint8_t **at) {
    uint32_t half = get(at, 2);
    float_bits f = {.bits = (half & 0x8000) << 16 | (half & 0x7FFF) << 13};
    if ((half & 0x7C00) == 0x7C00)
        f.bits |= 0x7F800000; /* infinity or NaN */
    else
        f.value *= 0x1p112f; /* the exponents' biases differ by 112 */
    return f.value;
}

static void put_f32(wire_writer *w, float v) { wire_put(w, (float_bits){.value = v}.bits, 4); }

/* Rounds to the nearest. Whatever is too large, or NaN, becomes an infinity. */
static void put_f16(wire_writer *w, float v) {
    uint32_t bits = (float_bits){.value = v * 0x1p-112f}.bits;
    uint32_t size = ((bits & 0x7FFFFFFF) + 0x1000) >> 13;
    wire_put(w, (bits >> 16 & 0x8000) | (size < 0x7C00 ? size : 0x7C00), 2);
}

static void put_text(wire_writer *w, const char *text) {
    while (*text)
        wire_put(w, (uint8_t)*text++, 1);
}

void wire_put_info(wire_writer *w, uint16_t watchdog_ms, bool rough_clock, const char *name) {
    wire_put(w, WIRE_VERSION, 1);
    wire_put(w, rough_clock ? SIGNALS | ROUGH_CLOCK : SIGNALS, 1);
    wire_put(w, watchdog_ms, 2);
    put_text(w, name);
}

void wire_put_offer(wire_writer *w, const uint32_t *bauds, uint8_t n) {
    uint8_t count = 0;
    while (count < n && bauds[count] != 0)
        count++;
    wire_put(w, OFFERS_SHORT, 1);
    wire_put(w, count, 1);
    for (int i = 0; i < count; i++)
        wire_put(w, bauds[i], 4);
}

void wire_put_accept(wire_writer *w, uint8_t request, uint16_t link_errors) {
    wire_put(w, request, 1);
    wire_put(w, link_errors, 2);
}

void wire_put_refusal(wire_writer *w, const refusal *r) {
    wire_put(w, r->reason, 1);
    wire_put(w, r->joint, 1);
    put_f32(w, r->value);
    put_f32(w, r->min);
    put_f32(w, r->max);
    put_text(w, r->text);
}

void wire_put_state(wire_writer *w, const robot_state *s, int joints) {
    wire_put(w, s->armed, 1);
    wire_put(w, s->faults, 1);
    wire_put(w, SIGNALS, 1);
    /* The age is rounded up, so that a state never seems fresher than it is. */
    wire_put(w, s->age < 0xFFFF * AGE_UNIT ? ((uint32_t)s->age + AGE_UNIT - 1) / AGE_UNIT : 0xFFFF, 2);
    wire_put(w, s->link_errors, 2);
    for (int i = 0; i < 4; i++)
        put_f32(w, s->quaternion[i]);
    for (int i = 0; i < 3; i++)
        put_f16(w, s->gyro[i]);
    for (int i = 0; i < joints; i++) {
        put_f32(w, s->joint[i].position);
        put_f16(w, s->joint[i].velocity);
        wire_put(w, s->joint[i].tripped != MOTOR_OK ? s->joint[i].tripped : s->joint[i].status, 1);
    }
    for (int i = 0; i < joints; i++)
        put_f16(w, s->joint[i].torque);
    for (int i = 0; i < joints; i++)
        put_f16(w, s->joint[i].temperature);
    for (int i = 0; i < 3; i++)
        put_f16(w, s->acceleration[i]);
}

bool wire_get_config(const wire_frame *frame, robot_config *c) {
    const uint8_t *at = frame->payload;
    if (frame->size == 0)
        return false;
    c->joints = 0;
    c->version = *at++;
    if (c->version != WIRE_VERSION)
        return true;
    if (frame->size < 2 || *at > MAX_JOINTS || frame->size != CONFIG_SIZE(*at))
        return false;
    c->joints = *at++;
    for (int i = 0; i < 4; i++)
        c->mounting[i] = get_f32(&at);
    for (joint_config *j = c->joint; j < c->joint + c->joints; j++) {
        float *numbers[] = {&j->min, &j->max, &j->max_velocity, &j->max_torque, &j->max_kp,
                            &j->max_kd, &j->damp_kd, &j->rest, &j->gear, &j->zero};
        j->name = get(&at, 4);
        for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
            *numbers[i] = get_f32(&at);
        j->model = *at++;
        j->bus = *at++;
        j->id = *at++;
        j->reversed = *at++ != 0;
    }
    return true;
}

bool wire_get_baud(const wire_frame *frame, uint32_t *baud) {
    const uint8_t *at = frame->payload;
    if (frame->size != 4)
        return false;
    *baud = get(&at, 4);
    return true;
}

static size_t joint_size(unsigned fields) {
    size_t size = fields & POSITION ? 4 : 0;
    for (unsigned field = VELOCITY; field <= TORQUE; field <<= 1)
        size += fields & field ? 2 : 0;
    return size;
}

bool wire_get_command(const wire_frame *frame, robot_command *c, int joints) {
    const uint8_t *at = frame->payload + COMMAND_HEADER;
    size_t header = COMMAND_HEADER;
    unsigned fields = ALL_FIELDS;
    if (frame->kind == WIRE_SHORT) {
        header = SHORT_HEADER;
        if (frame->size < header || !c->taken)
            return false;
        uint32_t base_seq = get(&at, 2);
        if (base_seq != c->seq)
            return false;
        fields = *at++;
    }
    if (fields > ALL_FIELDS || frame->size != header + joint_size(fields) * (size_t)joints)
        return false;
    if (frame->payload[0] > DRIVE_ARM)
        return false;

    c->taken = true;
    c->seq = frame->seq;
    c->drive = frame->payload[0];
    c->request = frame->payload[1];
    for (setpoint *s = c->joint; s < c->joint + joints; s++) {
        if (fields & POSITION)
            s->position = get_f32(&at);
        if (fields & VELOCITY)
            s->velocity = get_f16(&at);
        if (fields & KP)
            s->kp = get_f16(&at);
        if (fields & KD)
            s->kd = get_f16(&at);
        if (fields & TORQUE)
            s->torque = get_f16(&at);
    }
    return true;
}
