#include "m8010.h"

/* The maker's library clamps to these, which are about the most that each field holds. */
#define MAX_TORQUE 127.99f
#define MAX_VELOCITY 804
#define MAX_POSITION 411774
#define MAX_GAIN 25.599f

/* CRC-16/KERMIT. It is 0 over a packet that ends in its own. */
static uint16_t crc16(const uint8_t *bytes, size_t n) {
    uint32_t crc = 0;
    while (n--) {
        crc ^= *bytes++;
        for (int i = 0; i < 8; i++)
            crc = crc >> 1 ^ (crc & 1 ? 0x8408 : 0);
    }
    return (uint16_t)crc;
}

static float clamp(float v, float lo, float hi) {
    if (within(v, lo, hi))
        return v;
    if (v < lo)
        return lo;
    if (v > hi)
        return hi;
    return 0; /* NaN */
}

static void put(uint8_t *at, int bytes, int32_t value) {
    for (int i = 0; i < bytes; i++)
        at[i] = (uint8_t)((uint32_t)value >> 8 * i);
}

static uint32_t get16(const uint8_t *at) { return at[0] | (uint32_t)at[1] << 8; }

void m8010_encode(uint8_t packet[M8010_COMMAND_SIZE], uint8_t id, uint8_t mode, const setpoint *s) {
    packet[0] = 0xFE;
    packet[1] = 0xEE;
    packet[2] = (uint8_t)(id | mode << 4);
    put(packet + 3, 2, (int32_t)(clamp(s->torque, -MAX_TORQUE, MAX_TORQUE) * 256));
    put(packet + 5, 2, (int32_t)(clamp(s->velocity, -MAX_VELOCITY, MAX_VELOCITY) / M8010_TURN * 256));
    /* 31 bits are more than a float holds. */
    put(packet + 7, 4, (int32_t)((double)clamp(s->position, -MAX_POSITION, MAX_POSITION) / 6.2832 * 32768));
    put(packet + 11, 2, (int32_t)(clamp(s->kp, 0, MAX_GAIN) / M8010_GAIN_STEP));
    put(packet + 13, 2, (int32_t)(clamp(s->kd, 0, MAX_GAIN) / M8010_GAIN_STEP));
    put(packet + 15, 2, crc16(packet, 15));
}

bool m8010_feed(m8010_parser *p, uint8_t byte, m8010_reply *reply) {
    uint8_t *b = p->bytes;
    b[p->size++] = byte;
    if (p->size < M8010_REPLY_SIZE)
        return false;
    if (b[0] != 0xFD || b[1] != 0xEE || crc16(b, M8010_REPLY_SIZE) != 0) {
        p->size--; /* a reply may start at any later byte */
        for (size_t i = 0; i < p->size; i++)
            b[i] = b[i + 1];
        return false;
    }
    p->size = 0;
    reply->id = b[2] & 15;
    reply->mode = b[2] >> 4 & 7;
    reply->torque = (float)(int16_t)get16(b + 3) / 256;
    reply->velocity = (float)(int16_t)get16(b + 5) / 256 * M8010_TURN;
    reply->position = (float)(int32_t)(get16(b + 7) | get16(b + 9) << 16) / 32768 * M8010_TURN;
    reply->temperature = (int8_t)b[11];
    reply->error = b[12] & 7;
    return true;
}
