package importer_test

import (
	"strings"
	"testing"
	"time"

	"github.com/companion-go/companion/companion/importer"
)

func TestParseTime(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2024-03-01T14:20:00+08:00": {
			"2024-03-01T14:20:00+08:00", "2024-03-01t14:20:00+0800", "2024-03-01 14:20:00+08", "2024-03-01T14:20", " 2024-3-1 14:20 ",
			"2024/03/01 14:20:00", "2024.3.1 14:20", "20240301T142000", "20240301142000", "1.3.2024 14:20", "1709274000", "1709274000000",
			"2024年3月1日 14:20", "2024年03月01日 星期五 下午2:20", "2024年3月1号下午2点20分", "２０２４－０３－０１　１４：２０",
			"March 1, 2024 2:20pm", "Friday, 1st March 2024 at 2:20 P.M.", "01-Mar-2024 14:20", "Fri, 01 Mar 2024 14:20:00 +0800",
			"Fri Mar 01 2024 14:20:00 GMT+0800 (China Standard Time)", "2024-03-01 14:20:00 +0800 CST", "Fri Mar  1 14:20:00 CST 2024",
			"2024-3-1@14h20m00s", "2024-03-01T14:20:00+08:00[Asia/Shanghai]",
		},
		"2024-03-01T14:20:00.682+08:00": {"2024-3-1 @14h 20m 00s 682ms", "1709274000.682", "2024-03-01 14:20:00,682", "1709274000682000"},
		"2024-03-01T06:20:00Z":          {"2024-03-01T06:20Z", "2024-03-01 06:20:00 UTC", "Fri, 01 Mar 2024 06:20:00 GMT"},
		"2024-03-01T06:20:00-07:00":     {"2024-03-01 06:20 -0700", "2024-03-01 6:20 AM UTC-7"},
		"2024-03-01T00:00:00+08:00":     {"2024-03-01", "20240301", "2024年3月1日", "Mar 1 2024", "2024-03-01 12:00 am", "2024年2月29日晚上12点"},
		"2024-03-13T00:00:00+08:00":     {"13/03/2024", "3/13/2024"},
	} {
		for _, text := range spellings {
			if got, err := importer.ParseTime(text, shanghai, ""); err != nil || got.Format(time.RFC3339Nano) != want {
				t.Errorf("%q gave %v, %v; want %s", text, got, err, want)
			}
		}
	}
}

func TestParseTimeDoesNotGuess(t *testing.T) {
	for _, text := range []string{"", "yesterday", "14:20", "2024", "45352", "2024-03", "2023-02-29", "2024-13-01", "2024-03-01 25:00",
		"01/02/2024", "1/2/24", "2024-03-01 14:20 EST", "2024-03-01 14:20 北京时间", "2024-03-01 and more", "-1709274000"} {
		if got, err := importer.ParseTime(text, shanghai, ""); err == nil {
			t.Errorf("%q gave %v", text, got)
		}
	}
	for order, want := range map[importer.DateOrder]time.Month{importer.DayFirst: time.February, importer.MonthFirst: time.January} {
		if got, err := importer.ParseTime("01/02/2024", shanghai, order); err != nil || got.Month() != want {
			t.Errorf("%s gave %v, %v", order, got, err)
		}
	}
}

func FuzzParseTime(f *testing.F) {
	for _, seed := range []string{"2024-3-1 @14h 20m 00s 682ms", "2024年3月1日 下午2点", "March 1, 2024 2:20pm +0800", "1709274000.5"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := importer.ParseTime(text, shanghai, "")
		if err != nil || got.Year() > 9999 {
			return
		}
		spelt := strings.Replace(got.In(shanghai).Format("2006/1/2 15:04:05.999999999"), " ", "  ", 1)
		if again, err := importer.ParseTime(spelt, shanghai, ""); got.Year() > 1000 && got.Year() < 9999 && (err != nil || !again.Equal(got)) {
			t.Errorf("%q gave %v, but %q gave %v, %v", text, got, spelt, again, err)
		}
	})
}
