package dates_test

import (
	"testing"
	"time"
	_ "time/tzdata" // for Windows

	"github.com/matryer/is"

	"github.com/companion-go/companion/internal/dates"
)

// A Wednesday, half an hour after midnight in Shanghai, when it is still Tuesday in UTC.
var now = time.Date(2024, 5, 15, 0, 30, 0, 0, time.FixedZone("", 8*3600))

func show(m dates.Mention) string {
	if m.Clock {
		return m.From.Format("2006-01-02 15:04") + m.To.Format("..15:04")
	}
	first, last := m.From.Format(time.DateOnly), m.To.AddDate(0, 0, -1).Format(time.DateOnly)
	if first == last {
		return first
	}
	return first + ".." + last
}

func TestResolve(t *testing.T) {
	for lean, cases := range map[dates.Lean]map[string]string{
		dates.Past: {
			"今天是我生日": "2024-05-15", "我昨天拔了智齿": "2024-05-14", "大前天": "2024-05-12", "昨晚": "2024-05-14 18:00..00:00",
			"上周五": "2024-05-10", "上个星期天": "2024-05-12", "上周": "2024-05-06..2024-05-12", "周五": "2024-05-10",
			"上周末": "2024-05-11..2024-05-12", "三天前": "2024-05-12", "半年前": "2023-11-01..2023-11-30",
			"两个月前": "2024-03-01..2024-03-31", "上个月底": "2024-04-21..2024-04-30", "去年夏天": "2023-06-01..2023-08-31",
			"2023年3月5日": "2023-03-05", "２０２３年３月５号": "2023-03-05", "二〇二三年十二月": "2023-12-01..2023-12-31",
			"9月份": "2023-09-01..2023-09-30", "4月中旬": "2024-04-11..2024-04-20", "今年上半年": "2024-01-01..2024-06-30",
			"2023年第三季度": "2023-07-01..2023-09-30", "3月5日至10日": "2024-03-05..2024-03-10", "2月29日": "2024-02-29",
			"2022年3月到5月": "2022-03-01..2022-05-31", "最近三天": "2024-05-12..2024-05-15", "去年圣诞节": "2023-12-25",
			"I got the job TODAY": "2024-05-15", "last Friday": "2024-05-10", "last Monday": "2024-05-13",
			"last summer": "2023-06-01..2023-08-31", "last night": "2024-05-14 18:00..00:00", "3 days ago": "2024-05-12",
			"two weeks ago": "2024-04-28..2024-05-04", "on 7 May, 2023": "2023-05-07", "Sept. 3rd 2021": "2021-09-03",
			"in July": "2023-07-01..2023-07-31", "May 2022": "2022-05-01..2022-05-31", "in 2019": "2019-01-01..2019-12-31",
			"2021-07-04": "2021-07-04", "25/12/2020": "2020-12-25", "03.04.2020": "2020-04-03", "last year": "2023-01-01..2023-12-31",
			"the last week of August 2023": "2023-08-25..2023-08-31", "between June 2 and June 9, 2021": "2021-06-02..2021-06-09",
		},
		dates.Future: {
			"下周三要去医院": "2024-05-22", "明天下午面试": "2024-05-16 12:00..18:00", "明晚八点半": "2024-05-16 20:30..21:30",
			"周五下午3点": "2024-05-17 15:00..16:00", "下个月3号": "2024-06-03", "12号": "2024-06-12", "下午三点开会": "2024-05-15 15:00..16:00",
			"明天一点都不想去": "2024-05-16", "明天 14:30": "2024-05-16 14:30..15:30", "两小时后": "2024-05-15 02:30..03:30",
			"Exam on the 3rd": "2024-06-03", "moved to the 20th.": "2024-05-20", "on Friday": "2024-05-17", "in 3 days": "2024-05-18",
			"tomorrow at 9:15am": "2024-05-16 09:15..10:15", "3pm tomorrow": "2024-05-16 15:00..16:00",
			"tomorrow morning": "2024-05-16 06:00..12:00", "tonight at 8": "2024-05-15 20:00..21:00",
			"next week": "2024-05-20..2024-05-26", "this weekend": "2024-05-18..2024-05-19", "February 29": "2028-02-29",
		},
	} {
		for text, want := range cases {
			if m, ok := dates.Resolve(text, now, lean); !ok || show(m) != want {
				t.Errorf("%s: got %s, %t; want %s", text, show(m), ok, want)
			}
		}
	}
}

func TestTextsThatNameNoDate(t *testing.T) {
	leapYear := time.Date(2000, 6, 15, 12, 0, 0, 0, time.UTC)
	for _, text := range []string{
		"", "I once broke my wrist", "I may go", "this may hurt", "we march on", "April is my sister", "the 3rd floor", "every Friday",
		"I tend to fall asleep", "it cost 2000", "3/4/2024", "February 30", "我以前天天跑步", "坐3号线", "每周五", "一周三次",
		"学了三个月", "周围很吵", "2月30日", "13月", "一日三餐", "说明天气不好",
	} {
		if m, ok := dates.Resolve(text, now, dates.Past); ok || len(dates.Find(text, leapYear, dates.Past)) > 0 {
			t.Errorf("%s: got %s", text, show(m))
		}
	}
}

func TestADayIsWholeWhenClocksChange(t *testing.T) {
	is := is.New(t)
	zone, err := time.LoadLocation("America/Los_Angeles")
	is.NoErr(err)
	m, _ := dates.Resolve("yesterday", time.Date(2024, 3, 11, 0, 10, 0, 0, zone), dates.Past)
	is.Equal(show(m), "2024-03-10")
	is.Equal(m.To.Sub(m.From), 23*time.Hour)
}

func FuzzFind(f *testing.F) {
	for _, seed := range []string{"3月5日至10日下午三点", "3pm tomorrow, last ſunday", "from the 1st to Auguſt 2 2020"} {
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, text string, future bool) {
		end := 0
		for _, m := range dates.Find(text, now, map[bool]dates.Lean{true: dates.Future}[future]) {
			if m.Start < end || m.End <= m.Start || m.End > len(text) || !m.To.After(m.From) {
				t.Fatalf("%q: bad mention %+v", text, m)
			}
			end = m.End
		}
	})
}
