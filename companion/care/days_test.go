package care_test

import (
	"testing"

	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

func yearly(who string, month, day int, lunar bool) memory.Op {
	return memory.Op{Content: memory.Content{Yearly: memory.Yearly{Month: month, Day: day, Lunar: lunar}, Entities: []memory.Entity{{Name: who}}}}
}

func TestDaysThatComeRound(t *testing.T) {
	w := newWorld(t, "Asia/Shanghai", care.Options{NoDiary: true})
	w.model.Respond(func(*model.Request) modeltest.Reply {
		return modeltest.Say(`{"message":"记得今天是个生日。"}`)
	})
	w.learn(w.say("我的生日是3月12日"), yearly(memory.AboutUser, 3, 12, false))
	w.learn(w.say("外婆的生日是正月十五"), yearly("外婆", 1, 15, true))
	w.learn(w.say("阿杰的生日是3月4日"), yearly("阿杰", 3, 4, false))
	w.learn(w.say("老周的生日是3月5日"), yearly("老周", 3, 5, false))
	w.learn(w.say("外婆去世了"), memory.Op{Content: memory.Content{Died: true, Entities: []memory.Entity{{Name: "外婆"}}}})
	w.learn(w.say("我和阿杰分手了"), memory.Op{Content: memory.Content{Kind: memory.Relation, Ended: true,
		Edge: &memory.Edge{From: memory.AboutUser, Type: "男友", To: "阿杰"}}})
	w.learn(w.say("别提老周"), memory.Op{Content: memory.Content{Kind: memory.Boundary, Entities: []memory.Entity{{Name: "老周"}}}})

	prompt := w.told("在吗")
	has(t, prompt, `明天，2026-03-03 周二："外婆的生日是正月十五"（伤心的日子`, `2 天后，2026-03-04 周三："阿杰的生日是3月4日"（伤心的日子`)
	lacks(t, prompt, "2026-03-12", "2026-03-05")
	days, err := w.Days(w.ctx, lin.View())
	w.is.NoErr(err)
	w.is.Equal(len(days), 3)
	w.is.Equal([]any{days[0].Sad, days[2].Date, days[2].In, days[2].Sad}, []any{true, "2026-03-12", 10, false})

	w.set(care.Change{Enabled: new(true), SilenceHours: new(336)})
	w.run(day)
	has(t, w.prompt(), "外婆的生日", "不要祝贺")
	w.say("谢谢你")
	w.run(8 * day)
	w.is.Equal(len(w.arrived), 1) // neither the former boyfriend's day nor the one under a boundary
	w.run(day)
	w.is.Equal(len(w.arrived), 2)
	w.is.Equal([]any{w.arrived[1].About, w.arrived[1].Time.Day()}, []any{care.AboutDay, 12})
	prompt = w.told("嘿")
	has(t, prompt, `今天，2026-03-12 周四："我的生日是3月12日"`)
	lacks(t, prompt, "伤心的日子")
}

// A memory that was typed, imported or stored in format 1 has no yearly date of its own.
func TestADayThatNoReviewMarked(t *testing.T) {
	for summary, want := range map[string]string{
		"用户的生日是农历八月十六":                                    "2026-09-26",
		"結婚紀念日是2019年5月20日":                                "2026-05-20",
		"Her BIRTHDAY is on April 9":                      "2026-04-09",
		"Birthday: 1994-07-30":                            "2026-07-30",
		"The anniversary of her father's death is 2 June": "2026-06-02 sad",
		"Her birthday party is on Friday":                 "",
		"She got a birthday present on 2026-02-11":        "",
		"爷爷生日是大年初一":                                       "2027-02-06",
		"My late mother's birthday is April 4":            "2026-04-04 sad",
		"4月2日是我们分手纪念日":                                    "2026-04-02 sad",
		"I went to Bob's birthday party on February 20":   "",
		"Her birthday is in May":                          "",
		"妈妈的生日是5月1日，爸爸是6月2日":                              "",
		"The rent is due on April 9":                      "",
	} {
		t.Run(summary, func(t *testing.T) {
			w := newWorld(t, "Asia/Shanghai", care.Options{NoDiary: true})
			w.learn(w.say(summary), memory.Op{})
			days, err := w.Days(w.ctx, lin.View())
			w.is.NoErr(err)
			got := ""
			for _, d := range days {
				if got += d.Date; d.Sad {
					got += " sad"
				}
			}
			w.is.Equal(got, want)
		})
	}
}
