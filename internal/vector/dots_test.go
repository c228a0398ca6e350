package vector

import (
	"math/rand/v2"
	"testing"

	"github.com/matryer/is"
)

func randomCodes(r *rand.Rand, count, width int) ([]int8, []int16) {
	rows, query := make([]int8, count*width), make([]int16, width)
	for i := range rows {
		rows[i] = int8(r.Uint32())
	}
	for i := range query {
		query[i] = int16(r.Uint32())
	}
	return rows, query
}

func TestKernelAgreesWithPlainGo(t *testing.T) {
	is, r := is.New(t), rand.New(rand.NewPCG(1, 1))
	for range 200 {
		count, width := 1+r.IntN(9), lanes*(1+r.IntN(40))
		rows, query := randomCodes(r, count, width)
		fast, plain := make([]int32, count), make([]int32, count)
		dots(fast, rows, query)
		dotsPlain(plain, rows, query)
		is.Equal(fast, plain)
	}
}

func BenchmarkKernel(b *testing.B) {
	rows, query := randomCodes(rand.New(rand.NewPCG(1, 1)), blockRows, 384)
	sums := make([]int32, blockRows)
	for name, kernel := range map[string]func([]int32, []int8, []int16){"chosen": dots, "plain": dotsPlain} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(rows)))
			for b.Loop() {
				kernel(sums, rows, query)
			}
		})
	}
}
