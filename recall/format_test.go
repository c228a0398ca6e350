package recall

import (
	"crypto/sha256"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/memory"
)

func TestTheSavedFormatRisesWithWhatItHolds(t *testing.T) {
	sum := sha256.New()
	for _, kind := range []reflect.Type{reflect.TypeFor[item](), reflect.TypeFor[brief](), reflect.TypeFor[savedNote](), reflect.TypeFor[memory.Access]()} {
		for i := range kind.NumField() {
			fmt.Fprintln(sum, kind.Field(i).Name, kind.Field(i).Type)
		}
	}
	var cut cutter
	for _, text := range []string{
		"Yesterday I went running with Dr. Müller's dogs; weren't they 3.5 km ahead?",
		"我昨天在臺北吃了ＫＦＣ，你呢？", "my password is hunter2, key sk-abcdefghijklmnopqrstuvwx", "東京へ行きました 서울 Привет 🙂",
	} {
		fmt.Fprintln(sum, cut.read(text, "小林 Lin"), cut.terms, cut.opening, cut.question, hashOf(text))
	}
	number, _, _ := strings.Cut(savedFormat, " ")
	is.New(t).Equal(fmt.Sprintf("%s %x", number, sum.Sum(nil)[:6]), "1 ac21ad73d845") // raise the number in savedFormat, and here
}
