/* Framing: COBS between zeros, over kind, sequence number, payload and CRC-32. */
#include "wire.h"

#define HEADER_SIZE 3
#define CRC_SIZE 4
#define CRC_START 0xFFFFFFFFu
#define CRC_RESIDUE 0xDEBB20E3u /* what is left after any data and their own CRC */
#define FULL_BLOCK 0xFF         /* the COBS code for 254 bytes with no zero after them */

static uint32_t crc_add(uint32_t crc, uint8_t byte) {
    crc ^= byte;
    for (int i = 0; i < 8; i++)
        crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320u : 0);
    return crc;
}

static void store(wire_parser *p, uint8_t byte) {
    if (p->size < WIRE_MAX_BODY)
        p->body[p->size++] = byte;
    else
        p->overflowed = true;
}

static bool finish(wire_parser *p, wire_frame *frame) {
    size_t size = p->size;
    bool whole = p->left == 0 && !p->overflowed && size >= HEADER_SIZE + CRC_SIZE;
    p->size = p->code = p->left = 0;
    p->overflowed = false;

    uint32_t crc = CRC_START;
    for (size_t i = 0; i < size; i++)
        crc = crc_add(crc, p->body[i]);
    if (!whole || crc != CRC_RESIDUE) {
        p->damaged++;
        return false;
    }
    frame->kind = p->body[0];
    frame->seq = (uint16_t)(p->body[1] | p->body[2] << 8);
    frame->payload = p->body + HEADER_SIZE;
    frame->size = size - HEADER_SIZE - CRC_SIZE;
    return true;
}

bool wire_feed(wire_parser *p, uint8_t byte, wire_frame *frame) {
    if (byte == 0)
        return p->code != 0 && finish(p, frame);
    if (p->left > 0) {
        p->left--;
        store(p, byte);
        return false;
    }
    if (p->code != 0 && p->code != FULL_BLOCK)
        store(p, 0);
    p->code = byte;
    p->left = (uint8_t)(byte - 1);
    return false;
}

static void start_block(wire_writer *w) {
    w->code = w->size;
    w->bytes[w->size++] = 1;
}

void wire_put(wire_writer *w, uint32_t value, int bytes) {
    /* The last two bytes of the buffer are kept for a block's code and the closing zero. */
    for (; bytes > 0 && w->size < WIRE_MAX_REPLY - 2; bytes--, value >>= 8) {
        uint8_t byte = (uint8_t)value;
        w->crc = crc_add(w->crc, byte);
        if (byte != 0) {
            w->bytes[w->size++] = byte;
            w->bytes[w->code]++;
        }
        if (byte == 0 || w->bytes[w->code] == FULL_BLOCK)
            start_block(w);
    }
}

void wire_begin(wire_writer *w, uint8_t kind, uint16_t seq) {
    w->crc = CRC_START;
    w->bytes[0] = 0;
    w->size = 1;
    start_block(w);
    wire_put(w, kind, 1);
    wire_put(w, seq, 2);
}

void wire_end(wire_writer *w) {
    wire_put(w, ~w->crc, CRC_SIZE);
    w->bytes[w->size++] = 0;
}
