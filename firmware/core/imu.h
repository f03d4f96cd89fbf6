/* A WitMotion IMU that streams acceleration, rates and angles. */
#ifndef TROT_IMU_H
#define TROT_IMU_H

#include "robot.h"

#define IMU_FRAME_SIZE 11

enum { IMU_ACCELERATION, IMU_GYRO, IMU_ANGLES, IMU_KINDS };

/* All zeros is an IMU that has yet to be set up. */
typedef struct {
    bool started; /* the set-up has been sent once */
    size_t step;  /* of the set-up */
    micros next_step;
    size_t size;
    uint8_t frame[IMU_FRAME_SIZE];
    float value[IMU_KINDS][3]; /* in the IMU's own axes */
    micros heard_at[IMU_KINDS], changed_at;
} imu;

/* Reads what has arrived. Sets the IMU up at the start, and again while it fails. */
void imu_step(imu *u, micros now);

/* When the oldest of the readings arrived. */
micros imu_heard_at(const imu *u);

/* Whether it is silent or frozen. */
bool imu_failed(const imu *u, micros now);

/* Fills in quaternion, gyro and acceleration, in the body's axes. */
void imu_report(const imu *u, const float mounting[4], robot_state *s);

#endif
