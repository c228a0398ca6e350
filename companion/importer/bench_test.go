package importer_test

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var exportSize = flag.Int("export-mb", 10, "size of the file that the benchmarks import, in MB")

var (
	question = strings.Repeat("下周三要去医院复查膝盖。", 4)
	answer   = strings.Repeat(`Take the earlier scans with you, and write down when it hurts.\n`, 16)
)

// BenchmarkChatGPT imports conversations of 40 messages, with the metadata of a real export.
func BenchmarkChatGPT(b *testing.B) {
	benchmarkImport(b, "[", "]", func(w io.Writer, n int) {
		if n > 0 {
			fmt.Fprint(w, ",")
		}
		fmt.Fprintf(w, `{"title":"膝盖","id":"%036d","create_time":1709274000.5,"current_node":"%036d","mapping":{"root":{"message":null}`, n, 39)
		for i := range 40 {
			fmt.Fprintf(w, `,"%036d":{"parent":"%036d","children":["%036d"],"message":{"author":{"role":"%s","name":null,"metadata":{}},`+
				`"create_time":%d.148505,"update_time":null,"content":{"content_type":"text","parts":["%s"]},"status":"finished_successfully",`+
				`"end_turn":true,"weight":1,"metadata":{"finish_details":{"type":"stop","stop_tokens":[100260]},"citations":[]},"recipient":"all"}}`,
				i, i-1, i+1, []string{"user", "assistant"}[i%2], 1709274000+40*n+i, []string{question, answer}[i%2])
		}
		fmt.Fprint(w, "}}")
	})
}

// BenchmarkLines imports short messages, of which the check has the most to keep track.
func BenchmarkLines(b *testing.B) {
	benchmarkImport(b, "", "", func(w io.Writer, n int) {
		fmt.Fprintf(w, `{"id":"m%d","session":"s%d","role":"user","time":%d,"text":"%s"}`+"\n", n, n/40, 1709274000+n, question)
	})
}

type countingWriter struct {
	io.Writer
	n int
}

func (w *countingWriter) Write(p []byte) (int, error) {
	w.n += len(p)
	return w.Writer.Write(p)
}

// benchmarkImport reports the whole process's peak memory on Linux, so run one benchmark at a time.
func benchmarkImport(b *testing.B, opening, closing string, item func(w io.Writer, n int)) {
	path := newHome(b).file("export.json", opening)
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		b.Fatal(err)
	}
	buffered := bufio.NewWriter(f)
	w := &countingWriter{Writer: buffered}
	for n := 0; w.n < *exportSize*1e6; n++ {
		item(w, n)
	}
	fmt.Fprint(w, closing)
	if err := errors.Join(buffered.Flush(), f.Close()); err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(w.n))
	for b.Loop() {
		b.ReportMetric(float64(newHome(b).load(path).Added), "messages")
	}
	status, _ := os.ReadFile("/proc/self/status")
	if m := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status); m != nil {
		kib, _ := strconv.ParseFloat(string(m[1]), 64)
		b.ReportMetric(kib*1024/1e6, "peak-MB")
	}
}
