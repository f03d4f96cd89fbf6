/* The codecs on the command line, for test vectors. Numbers are in wire order, and bytes in hex.
 *   codec parse JOINTS HEX                     prints a frame's kind, sequence number and values
 *   codec reply JOINTS KIND SEQ TEXT VALUE...  prints a frame
 *   codec motor-reply HEX                      prints id, mode, torque, speed, position, temperature, error
 *   codec motor-command ID MODE POSITION SPEED KP KD TORQUE */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "m8010.h"
#include "wire.h"

#define PRINT(...) print((double[]){__VA_ARGS__}, sizeof(double[]){__VA_ARGS__} / sizeof(double))

static char **args;

static float number(void) { return strtof(*args++, NULL); }

static bool next_byte(uint8_t *byte) {
    bool ok = sscanf(*args, "%2hhx", byte) == 1;
    *args += 2;
    return ok;
}

static void print(const double *values, size_t n) {
    while (n--)
        printf("%.17g ", *values++);
}

static void print_hex(const uint8_t *bytes, size_t n) {
    while (n--)
        printf("%02x", *bytes++);
}

static void parse(int joints) {
    static wire_parser parser;
    robot_config config;
    robot_command command;
    wire_frame frame;
    for (uint8_t byte; next_byte(&byte);) {
        if (!wire_feed(&parser, byte, &frame))
            continue;
        PRINT(frame.kind, frame.seq);
        if (frame.kind == WIRE_CONFIGURE && wire_get_config(&frame, &config)) {
            const float *q = config.mounting;
            PRINT(config.version, config.joints, q[0], q[1], q[2], q[3]);
            for (joint_config *j = config.joint; j < config.joint + config.joints; j++)
                PRINT(j->name, j->min, j->max, j->max_velocity, j->max_torque, j->max_kp, j->max_kd, j->damp_kd,
                      j->rest, j->gear, j->zero, j->model, j->bus, j->id, j->reversed);
        }
        if (frame.kind == WIRE_COMMAND && wire_get_command(&frame, &command, joints)) {
            PRINT(command.drive, command.request);
            for (setpoint *s = command.joint; s < command.joint + joints; s++)
                PRINT(s->position, s->velocity, s->kp, s->kd, s->torque);
        }
    }
}

static void put_state(wire_writer *w, const float *v, int joints) {
    robot_state s = {.armed = v[0], .faults = v[1], .age = 10 * v[3], .link_errors = v[4]};
    memcpy(s.quaternion, v + 5, sizeof s.quaternion);
    memcpy(s.gyro, v + 9, sizeof s.gyro);
    v += 12;
    for (int i = 0; i < joints; i++)
        s.joint[i] = (joint_state){v[3 * i], v[3 * i + 1], v[3 * joints + i], v[4 * joints + i], v[3 * i + 2], 0};
    memcpy(s.acceleration, v + 5 * joints, sizeof s.acceleration);
    wire_put_state(w, &s, joints);
}

static void reply(int joints) {
    wire_writer w;
    float v[256] = {0};
    uint8_t kind = number();
    wire_begin(&w, kind, number());
    const char *text = *args++;
    for (int i = 0; *args; i++)
        v[i] = number();
    if (kind == WIRE_INFO)
        wire_put_info(&w, v[2], false, text);
    if (kind == WIRE_ACCEPT)
        wire_put_accept(&w, v[0], v[1]);
    if (kind == WIRE_REFUSAL)
        wire_put_refusal(&w, &(refusal){v[0], v[1], v[2], v[3], v[4], text});
    if (kind == WIRE_STATE)
        put_state(&w, v, joints);
    wire_end(&w);
    print_hex(w.bytes, w.size);
}

static void motor_reply(void) {
    m8010_parser parser = {0};
    m8010_reply r;
    for (uint8_t byte; next_byte(&byte);)
        if (m8010_feed(&parser, byte, &r))
            PRINT(r.id, r.mode, r.torque, r.velocity, r.position, r.temperature, r.error);
}

static void motor_command(void) {
    uint8_t packet[M8010_COMMAND_SIZE];
    float v[7];
    for (int i = 0; i < 7; i++)
        v[i] = number();
    m8010_encode(packet, v[0], v[1], &(setpoint){v[2], v[3], v[4], v[5], v[6]});
    print_hex(packet, sizeof packet);
}

int main(int argc, char **argv) {
    if (argc < 3)
        return 2;
    args = argv + 2;
    if (strcmp(argv[1], "parse") == 0)
        parse(number());
    else if (strcmp(argv[1], "reply") == 0)
        reply(number());
    else if (strcmp(argv[1], "motor-reply") == 0)
        motor_reply();
    else
        motor_command();
    return 0;
}
