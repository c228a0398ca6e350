//go:build !amd64 || purego

package vector

func dots(sums []int32, rows []int8, query []int16) { dotsPlain(sums, rows, query) }
