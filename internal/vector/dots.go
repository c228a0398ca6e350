package vector

// dotsPlain sets each sum to the dot product of query and one row.
// The rows lie end to end, and len(query) is a positive multiple of lanes.
func dotsPlain(sums []int32, rows []int8, query []int16) {
	for i := range sums {
		row := rows[i*len(query):][:len(query)]
		var even, odd int32
		for j := 0; j+4 <= len(query); j += 4 {
			r, q := row[j:j+4:j+4], query[j:j+4:j+4]
			even += int32(r[0])*int32(q[0]) + int32(r[2])*int32(q[2])
			odd += int32(r[1])*int32(q[1]) + int32(r[3])*int32(q[3])
		}
		sums[i] = even + odd
	}
}
