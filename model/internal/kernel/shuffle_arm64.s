#include "textflag.h"

#define ARGUMENTS \
	MOVD dst+0(FP), R0;   \
	MOVD src+8(FP), R1;   \
	MOVD rows+16(FP), R2; \
	MOVD n+24(FP), R3;    \
	MOVD stride+32(FP), R4

// ROWS also sets R3 to the offset of a row's last pair of vectors.
#define ROWS \
	ARGUMENTS;  \
	LSL $2, R3; \
	SUB $32, R3

#define NEXT_ROW \
	FSTPQ (F0, F1), (R6); \
	ADD   $32, R6, R0;    \
	ADD   R4<<2, R1;      \
	SUBS  $1, R2;         \
	BNE   row

TEXT ·copyRows(SB), NOSPLIT, $0-40
	ROWS

row:
	MOVD R1, R5
	ADD  R3, R0, R6

vector:
	FLDPQ.P 32(R5), (F0, F1)
	FSTPQ.P (F0, F1), 32(R0)
	CMP     R6, R0
	BLO     vector
	ADD     R3, R1, R5
	FLDPQ   (R5), (F0, F1)
	NEXT_ROW
	RET

TEXT ·fillRows(SB), NOSPLIT, $0-40
	ROWS

row:
	VLD1R (R1), [V0.S4]
	VMOV  V0.B16, V1.B16
	ADD   R3, R0, R6

vector:
	FSTPQ.P (F0, F1), 32(R0)
	CMP     R6, R0
	BLO     vector
	NEXT_ROW
	RET

TEXT ·maxLanes(SB), NOSPLIT, $0-32
	MOVD dst+0(FP), R0
	MOVD a+8(FP), R1
	MOVD b+16(FP), R2
	MOVD n+24(FP), R3

vector:
	FLDPQ.P 32(R1), (F0, F1)
	FLDPQ.P 32(R2), (F2, F3)
	WORD    $0x4e22f400      // fmax v0.4s, v0.4s, v2.4s
	WORD    $0x4e23f421      // fmax v1.4s, v1.4s, v3.4s
	FSTPQ.P (F0, F1), 32(R0)
	SUBS    $8, R3
	BNE     vector
	RET

TEXT ·transposeBand(SB), NOSPLIT, $0-32
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD rows+16(FP), R2
	MOVD cols+24(FP), R3
	SUB  $4, R3, R4      // the column of the last block
	LSL  $2, R2
	LSL  $2, R3
	MOVD $0, R5

block:
	CMP    R4, R5
	CSEL   GT, R4, R5, R5
	ADD    R5<<2, R1, R6
	VLD1.P (R6)(R3), [V0.S4]
	VLD1.P (R6)(R3), [V1.S4]
	VLD1.P (R6)(R3), [V2.S4]
	VLD1   (R6), [V3.S4]
	VZIP1  V2.S4, V0.S4, V4.S4
	VZIP2  V2.S4, V0.S4, V5.S4
	VZIP1  V3.S4, V1.S4, V6.S4
	VZIP2  V3.S4, V1.S4, V7.S4
	VZIP1  V6.S4, V4.S4, V0.S4
	VZIP2  V6.S4, V4.S4, V1.S4
	VZIP1  V7.S4, V5.S4, V2.S4
	VZIP2  V7.S4, V5.S4, V3.S4
	MADD   R2, R0, R5, R6
	VST1.P [V0.S4], (R6)(R2)
	VST1.P [V1.S4], (R6)(R2)
	VST1.P [V2.S4], (R6)(R2)
	VST1   [V3.S4], (R6)
	ADD    $4, R5
	BLT    block
	RET

#define NEXT_SHORT_ROW \
	FSTPQ (F0, F1), (R0); \
	ADD   R3<<2, R0;      \
	ADD   R4<<2, R1;      \
	SUBS  $1, R2;         \
	BNE   row

TEXT ·copyShortRows(SB), NOSPLIT, $0-40
	ARGUMENTS

row:
	FLDPQ (R1), (F0, F1)
	NEXT_SHORT_ROW
	RET

TEXT ·fillShortRows(SB), NOSPLIT, $0-40
	ARGUMENTS

row:
	VLD1R (R1), [V0.S4]
	VMOV  V0.B16, V1.B16
	NEXT_SHORT_ROW
	RET
