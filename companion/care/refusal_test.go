package care_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
)

func TestACheckInIsWrittenByAModelThatTakesNoTemperature(t *testing.T) {
	w, _ := interview(t)
	w.model.Refuse(400, "参数有误", func(req *model.Request) bool { return req.Temperature != nil })
	w.jump(w.at(3, 18, 30))
	w.run(23 * time.Hour)
	w.is.Equal(len(w.arrived), 1)
}

func TestADayThatIsTooLongForTheModelIsHalved(t *testing.T) {
	w := newWorld(t, "Asia/Shanghai", care.Options{})
	for i := range 12 {
		w.say(fmt.Sprint("今天烤了第", i, "个面包"))
	}
	w.model.Refuse(400, "Prompt 超长", func(req *model.Request) bool {
		return req.Temperature != nil || strings.Count(modeltest.Prompt(req), "个面包") > 4
	})
	w.run(6 * time.Hour)
	w.is.Equal(dates(w.diary(lin.View())), []string{"2026-03-02"})
}
