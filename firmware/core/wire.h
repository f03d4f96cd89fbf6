/* The serial protocol of docs/protocol.md, from the device's side. */
#ifndef TROT_WIRE_H
#define TROT_WIRE_H

#include "robot.h"

#define WIRE_VERSION 1
#define WIRE_MAX_BODY 1607
#define WIRE_MAX_ECHO 256
#define WIRE_MAX_REPLY 512 /* a state of MAX_JOINTS takes 399 */

enum {
    WIRE_HELLO = 0x01, WIRE_CONFIGURE, WIRE_POLL, WIRE_COMMAND, WIRE_RESUME,
    WIRE_QUERY, WIRE_SWITCH, WIRE_ECHO, WIRE_SHORT,
    WIRE_INFO = 0x81, WIRE_ACCEPT, WIRE_STATE, WIRE_REFUSAL, WIRE_NO_SESSION,
    WIRE_OFFER, WIRE_SWITCHED, WIRE_ECHOED
};

typedef struct {
    uint8_t kind;
    uint16_t seq;
    const uint8_t *payload;
    size_t size;
} wire_frame;

/* All zeros is a parser that is ready. */
typedef struct {
    uint16_t damaged;
    uint8_t code, left; /* of the current COBS block */
    bool overflowed;
    size_t size;
    uint8_t body[WIRE_MAX_BODY];
} wire_parser;

typedef struct {
    uint32_t crc;
    size_t size, code; /* code is where the current COBS block starts */
    uint8_t bytes[WIRE_MAX_REPLY];
} wire_writer;

/* Takes one byte. If that ends a sound frame, fills in frame, which is good until the next call. */
bool wire_feed(wire_parser *p, uint8_t byte, wire_frame *frame);

/* A reply is wire_begin, at most one payload, and wire_end. */
void wire_begin(wire_writer *w, uint8_t kind, uint16_t seq);
void wire_put(wire_writer *w, uint32_t value, int bytes);
void wire_end(wire_writer *w);

void wire_put_info(wire_writer *w, uint16_t watchdog_ms, bool rough_clock, const char *name);
/* Of the n bauds, it offers those before the first zero. */
void wire_put_offer(wire_writer *w, const uint32_t *bauds, uint8_t n);
void wire_put_accept(wire_writer *w, uint8_t request, uint16_t link_errors);
void wire_put_refusal(wire_writer *w, const refusal *r);
void wire_put_state(wire_writer *w, const robot_state *s, int joints);

/* These return false for a malformed payload. Of another version's configuration only the number is read. */
bool wire_get_config(const wire_frame *frame, robot_config *c);
bool wire_get_baud(const wire_frame *frame, uint32_t *baud);
/* c holds the last command, on which a short one must rest. After a failure it is unchanged. */
bool wire_get_command(const wire_frame *frame, robot_command *c, int joints);

#endif
