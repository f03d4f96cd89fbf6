/* The types that the core's parts share. Units are SI, at the joint. docs/protocol.md explains the fields. */
#ifndef TROT_ROBOT_H
#define TROT_ROBOT_H

#include "board.h"

#define MAX_JOINTS 32
#define PI 3.14159265f

enum { DRIVE_LIMP, DRIVE_DAMP, DRIVE_ACTIVE, DRIVE_ARM };
enum { FAULT_WATCHDOG = 1, FAULT_STOP = 2, FAULT_MOTOR = 4, FAULT_IMU = 8, FAULT_COMMAND = 16 };
enum {
    MOTOR_OK, MOTOR_SILENT, MOTOR_TOO_HOT, MOTOR_OVERCURRENT,
    MOTOR_VOLTAGE, MOTOR_ENCODER, MOTOR_OVERLOAD, MOTOR_OTHER, MOTOR_LOST_TURN
};

typedef struct {
    uint32_t name;
    float min, max, max_velocity, max_torque, max_kp, max_kd, damp_kd, rest, gear, zero;
    uint8_t model, bus, id, reversed;
} joint_config;

typedef struct {
    uint8_t version, joints;
    float mounting[4];
    joint_config joint[MAX_JOINTS];
} robot_config;

/* torque = kp * (position - q) + kd * (velocity - dq) + torque */
typedef struct {
    float position, velocity, kp, kd, torque;
} setpoint;

typedef struct {
    bool taken;   /* in this session */
    uint16_t seq; /* of its frame */
    uint8_t drive, request;
    setpoint joint[MAX_JOINTS];
} robot_command;

typedef struct {
    float position, velocity, torque, temperature;
    uint8_t status;
    uint8_t tripped; /* the status that disarmed the robot, until the host has reacted */
} joint_state;

typedef struct {
    bool armed;
    uint8_t faults;
    uint16_t link_errors;
    micros age;
    float quaternion[4], gyro[3], acceleration[3];
    joint_state joint[MAX_JOINTS];
} robot_state;

enum { REFUSED_RANGE = 0, REFUSED_OTHER = 2, NO_JOINT = 0xFF };

typedef struct {
    uint8_t reason, joint;
    float value, min, max;
    const char *text; /* NULL: nothing is refused */
} refusal;

/* False for NaN, unlike !(v < lo || v > hi). */
static inline bool within(float v, float lo, float hi) { return lo <= v && v <= hi; }

/* A wheel turns without end, which the host says by these limits. */
#define NO_LIMIT 1e30f
static inline bool is_wheel(const joint_config *j) { return j->min == -NO_LIMIT && j->max == NO_LIMIT; }

#endif
