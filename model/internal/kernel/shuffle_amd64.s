#include "textflag.h"

#define ARGUMENTS \
	MOVQ dst+0(FP), DI;   \
	MOVQ src+8(FP), SI;   \
	MOVQ rows+16(FP), CX; \
	MOVQ n+24(FP), DX;    \
	MOVQ stride+32(FP), BX

// ROWS also sets DX to the offset of a row's last vector.
#define ROWS \
	ARGUMENTS; \
	LEAQ -32(DX*4), DX

#define NEXT_SHORT_ROW \
	VMOVUPS Y0, (DI);       \
	LEAQ    (DI)(DX*4), DI; \
	LEAQ    (SI)(BX*4), SI; \
	DECQ    CX;             \
	JNZ     row;            \
	VZEROUPPER

#define NEXT_ROW \
	VMOVUPS Y0, (DI)(DX*1);   \
	LEAQ    32(DI)(DX*1), DI; \
	LEAQ    (SI)(BX*4), SI;   \
	DECQ    CX;               \
	JNZ     row;              \
	VZEROUPPER

TEXT ·copyRows(SB), NOSPLIT, $0-40
	ROWS

row:
	XORL AX, AX

vector:
	VMOVUPS (SI)(AX*1), Y0
	VMOVUPS Y0, (DI)(AX*1)
	ADDQ    $32, AX
	CMPQ    AX, DX
	JLT     vector
	VMOVUPS (SI)(DX*1), Y0
	NEXT_ROW
	RET

TEXT ·fillRows(SB), NOSPLIT, $0-40
	ROWS

row:
	VBROADCASTSS (SI), Y0
	XORL         AX, AX

vector:
	VMOVUPS Y0, (DI)(AX*1)
	ADDQ    $32, AX
	CMPQ    AX, DX
	JLT     vector
	NEXT_ROW
	RET

TEXT ·maxLanes(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ a+8(FP), SI
	MOVQ b+16(FP), BX
	MOVQ n+24(FP), CX
	XORL AX, AX

vector:
	// VMAXPS gives one fixed operand for two zeros or a NaN, so it is asked both ways round.
	VMOVUPS (SI)(AX*4), Y0
	VMOVUPS (BX)(AX*4), Y1
	VMAXPS  Y0, Y1, Y2
	VMAXPS  Y1, Y0, Y3
	VCMPPS  $3, Y0, Y1, Y4 // unordered: all ones, a NaN
	VANDPS  Y2, Y3, Y2
	VORPS   Y4, Y2, Y2
	VMOVUPS Y2, (DI)(AX*4)
	ADDQ    $8, AX
	CMPQ    AX, CX
	JLT     vector
	VZEROUPPER
	RET

TEXT ·transposeBand(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rows+16(FP), R8
	MOVQ cols+24(FP), R9
	LEAQ -4(R9), CX      // the column of the last block
	SHLQ $2, R8
	SHLQ $2, R9
	LEAQ (R8)(R8*2), R10
	LEAQ (R9)(R9*2), R11
	XORL AX, AX

block:
	CMPQ      AX, CX
	CMOVQGT   CX, AX
	LEAQ      (SI)(AX*4), BX
	VMOVUPS   (BX), X0
	VMOVUPS   (BX)(R9*1), X1
	VMOVUPS   (BX)(R9*2), X2
	VMOVUPS   (BX)(R11*1), X3
	VUNPCKLPS X2, X0, X4
	VUNPCKHPS X2, X0, X5
	VUNPCKLPS X3, X1, X6
	VUNPCKHPS X3, X1, X7
	VUNPCKLPS X6, X4, X0
	VUNPCKHPS X6, X4, X1
	VUNPCKLPS X7, X5, X2
	VUNPCKHPS X7, X5, X3
	MOVQ      AX, BX
	IMULQ     R8, BX
	ADDQ      DI, BX
	VMOVUPS   X0, (BX)
	VMOVUPS   X1, (BX)(R8*1)
	VMOVUPS   X2, (BX)(R8*2)
	VMOVUPS   X3, (BX)(R10*1)
	CMPQ      AX, CX
	LEAQ      4(AX), AX
	JLT       block
	RET

TEXT ·copyShortRows(SB), NOSPLIT, $0-40
	ARGUMENTS

row:
	VMOVUPS (SI), Y0
	NEXT_SHORT_ROW
	RET

TEXT ·fillShortRows(SB), NOSPLIT, $0-40
	ARGUMENTS

row:
	VBROADCASTSS (SI), Y0
	NEXT_SHORT_ROW
	RET
