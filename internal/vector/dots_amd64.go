//go:build !purego

package vector

import "golang.org/x/sys/cpu"

// dots is dotsPlain, in AVX2 where the processor has it.
func dots(sums []int32, rows []int8, query []int16) {
	if !cpu.X86.HasAVX2 {
		dotsPlain(sums, rows, query)
		return
	}
	_ = rows[len(sums)*len(query)-1] // the assembly checks no bounds
	dotsAVX2(&sums[0], &rows[0], &query[0], len(sums), len(query))
}

//go:noescape
func dotsAVX2(sums *int32, rows *int8, query *int16, count, width int)
