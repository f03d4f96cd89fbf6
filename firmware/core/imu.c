#include "imu.h"

#define SILENT_AFTER 50000  /* us; ten samples */
#define FROZEN_AFTER 200000 /* us; a working accelerometer's noise never stops */
#define SETUP_GAP 25000     /* us; the IMU needs 20 ms after each write */
#define FRAME_HEADER 0x55
#define FIRST_KIND 0x51 /* of the frames that are used; every kind is 0x5N */

/* Register writes, each after an unlock. None is saved. */
static const uint8_t unlock[5] = {0xFF, 0xAA, 0x69, 0x88, 0xB5};
static const uint8_t setup[][5] = {
    {0xFF, 0xAA, 0x02, 0x0E, 0}, /* send acceleration, rates and angles */
    {0xFF, 0xAA, 0x03, 0x0B, 0}, /* at 200 Hz */
    {0xFF, 0xAA, 0x1F, 0x02, 0}, /* filtered at 94 Hz: slower would add delay */
    {0xFF, 0xAA, 0x24, 0x01, 0}, /* without the magnetometer, which the motors upset */
};
#define SETUP_STEPS (2 * sizeof setup / sizeof *setup)

static void feed(imu *u, uint8_t byte, micros now) {
    static const float full_scale[IMU_KINDS] = {16 * 9.80665f, 2000 * PI / 180, PI};
    uint8_t *f = u->frame;
    f[u->size++] = byte;
    if (u->size < IMU_FRAME_SIZE)
        return;

    uint8_t sum = 0;
    for (int i = 0; i < IMU_FRAME_SIZE - 1; i++)
        sum = (uint8_t)(sum + f[i]);
    if (f[0] != FRAME_HEADER || f[1] >> 4 != 5 || sum != byte) {
        u->size--; /* a frame may start at any later byte */
        for (size_t i = 0; i < u->size; i++)
            f[i] = f[i + 1];
        return;
    }

    u->size = 0;
    int kind = f[1] - FIRST_KIND;
    if (kind < 0 || kind >= IMU_KINDS)
        return;
    for (int i = 0; i < 3; i++) {
        float value = (float)(int16_t)(f[2 + 2 * i] | f[3 + 2 * i] << 8) / 32768 * full_scale[kind];
        if (value != u->value[kind][i])
            u->changed_at = now;
        u->value[kind][i] = value;
    }
    u->heard_at[kind] = now;
}

void imu_step(imu *u, micros now) {
    uint8_t bytes[256];
    size_t n = board_read(UART_IMU, bytes, sizeof bytes);
    for (size_t i = 0; i < n; i++)
        feed(u, bytes[i], now);

    if (now < u->next_step)
        return;
    if (u->step < SETUP_STEPS) {
        const uint8_t *write = u->step % 2 ? setup[u->step / 2] : unlock;
        board_write(UART_IMU, write, sizeof unlock);
        u->step++;
        u->next_step = now + SETUP_GAP;
        return;
    }
    u->started = true;
    if (imu_failed(u, now))
        u->step = 0;
}

micros imu_heard_at(const imu *u) {
    micros oldest = u->heard_at[0];
    for (int kind = 1; kind < IMU_KINDS; kind++)
        if (u->heard_at[kind] < oldest)
            oldest = u->heard_at[kind];
    return oldest;
}

bool imu_failed(const imu *u, micros now) {
    return now - imu_heard_at(u) >= SILENT_AFTER || now - u->changed_at >= FROZEN_AFTER;
}

typedef struct {
    float w, x, y, z;
} quaternion;

static quaternion multiply(quaternion a, quaternion b) {
    return (quaternion){
        a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
        a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
        a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
        a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
    };
}

static quaternion inverse(quaternion q) { return (quaternion){q.w, -q.x, -q.y, -q.z}; }

static void rotate(quaternion q, const float v[3], float out[3]) {
    quaternion r = multiply(multiply(q, (quaternion){0, v[0], v[1], v[2]}), inverse(q));
    out[0] = r.x;
    out[1] = r.y;
    out[2] = r.z;
}

/* Taylor's series to the 11th power: good to 2e-7 within a quarter turn of zero. */
static float sine(float x) {
    float sum = 1;
    for (int n = 11; n > 1; n -= 2)
        sum = 1 - sum * x * x / (float)(n * (n - 1));
    return x * sum;
}

static float cosine(float x) { return sine(PI / 2 - (x < 0 ? -x : x)); }

void imu_report(const imu *u, const float mounting[4], robot_state *s) {
    const float *angles = u->value[IMU_ANGLES];
    float roll = angles[0] / 2, pitch = angles[1] / 2, yaw = angles[2] / 2;
    quaternion to_body = {mounting[0], mounting[1], mounting[2], mounting[3]};
    quaternion q = {cosine(yaw), 0, 0, sine(yaw)};
    q = multiply(q, (quaternion){cosine(pitch), 0, sine(pitch), 0});
    q = multiply(q, (quaternion){cosine(roll), sine(roll), 0, 0});
    q = multiply(q, inverse(to_body));
    s->quaternion[0] = q.w;
    s->quaternion[1] = q.x;
    s->quaternion[2] = q.y;
    s->quaternion[3] = q.z;
    rotate(to_body, u->value[IMU_GYRO], s->gyro);
    rotate(to_body, u->value[IMU_ACCELERATION], s->acceleration);
}
