//go:build !purego

#include "textflag.h"

// func dotsAVX2(sums *int32, rows *int8, query *int16, count, width int)
// count is positive, and width is a positive multiple of 32.
TEXT ·dotsAVX2(SB), NOSPLIT, $0-40
	MOVQ sums+0(FP), DI
	MOVQ rows+8(FP), SI
	MOVQ query+16(FP), DX
	MOVQ count+24(FP), CX
	MOVQ width+32(FP), BX

row:
	VPXOR Y0, Y0, Y0
	VPXOR Y1, Y1, Y1
	XORQ  AX, AX

step:
	// Widen 32 codes to 16 bits, multiply by the query, and add in pairs.
	PREFETCHT0 2048(SI)(AX*1)
	VPMOVSXBW  (SI)(AX*1), Y2
	VPMOVSXBW  16(SI)(AX*1), Y3
	VPMADDWD   (DX)(AX*2), Y2, Y2
	VPMADDWD   32(DX)(AX*2), Y3, Y3
	VPADDD     Y2, Y0, Y0
	VPADDD     Y3, Y1, Y1
	ADDQ       $32, AX
	CMPQ       AX, BX
	JLT        step

	// Fold the 16 partial sums into one.
	VPADDD       Y1, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPADDD       X1, X0, X0
	VPSHUFD      $0x4e, X0, X1
	VPADDD       X1, X0, X0
	VPSHUFD      $0xb1, X0, X1
	VPADDD       X1, X0, X0
	VMOVD        X0, (DI)

	ADDQ $4, DI
	ADDQ BX, SI
	DECQ CX
	JNZ  row
	VZEROUPPER
	RET
