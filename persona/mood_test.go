package persona_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/companion-go/companion/persona"
)

func TestReactNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"我好难过": "distress", "我不难过": "", "不开心": "distress", "不是很开心": "", "我考上了！": "good news",
		"你真笨": "hostility", "对不起啦": "apology", "谢谢你": "warmth", "哈哈哈": "play", "今天吃面": "",
		"I’m so SAD": "distress", "I'm not sad": "", "I don't feel very happy": "", "crusade": "",
		"you're so useless": "hostility", "Thanks!": "warmth", "hahaha": "play", "haha, I got laid off": "distress",
	} {
		if _, got := persona.React(text, time.Time{}); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestNinetyDaysOfMoodStayInBoundsAndSettle(t *testing.T) {
	texts := strings.Fields("好难过 闭嘴 对不起 太棒了 谢谢 哈哈 嗯")
	baseline := persona.Feeling{Mood: persona.Mood{Valence: 0.2}, Bond: persona.Bond{Affection: 0.1}}
	for seed := range uint64(10) {
		is, random := is.New(t), rand.New(rand.NewPCG(seed, 0))
		f, start := baseline, time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
		for now := start; now.Sub(start) < 90*24*time.Hour; {
			gap := time.Duration(math.Pow(random.Float64(), 40) * float64(72*time.Hour))
			now = now.Add(gap)
			shift, _ := persona.React(texts[random.IntN(int(seed)%len(texts)+1)], now)
			f = persona.Feeling{Mood: f.Mood.After(gap, baseline.Mood), Bond: f.Bond.After(gap, baseline.Bond)}.Add(shift)
			m, b := f.Mood, f.Bond
			is.True(min(m.Valence, m.Arousal, m.Dominance, b.Affection) >= -1 && max(m.Valence, m.Arousal, m.Dominance, b.Affection) <= 1)
			is.True(min(m.Fatigue, b.Playfulness, b.Sadness, b.Dependence, b.Longing) >= 0 && max(m.Fatigue, b.Playfulness, b.Sadness, b.Dependence, b.Longing) <= 1)
			is.True(!strings.ContainsAny(f.Words("zh")+f.Words("en"), "0123456789"))
		}
		is.True(math.Abs(f.Mood.After(7*24*time.Hour, baseline.Mood).Valence-0.2) < 0.001)
	}
}

func TestTiredMeansShorterNotColder(t *testing.T) {
	is := is.New(t)
	is.Equal(persona.Feeling{}.Words("en"), "")
	is.True(strings.Contains(persona.Feeling{Mood: persona.Mood{Fatigue: 0.8}}.Words("en"), "shorter sentences, just as warm"))
}
