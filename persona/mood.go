package persona

import (
	"math"
	"time"

	"github.com/companion-go/companion/internal/lang"
)

// A Mood is a character's overall state. The zero Mood is rested and even.
type Mood struct {
	Fatigue   float64 `json:"fatigue"`   // 0 to 1
	Valence   float64 `json:"valence"`   // -1, low, to 1, cheerful
	Arousal   float64 `json:"arousal"`   // -1, calm, to 1, lively
	Dominance float64 `json:"dominance"` // -1, yielding, to 1, assertive
}

// A Bond is how a character feels toward one person.
type Bond struct {
	Affection   float64 `json:"affection"`   // -1 to 1
	Playfulness float64 `json:"playfulness"` // 0 to 1, as are the rest
	Sadness     float64 `json:"sadness"`
	Dependence  float64 `json:"dependence"`
	Longing     float64 `json:"longing"` // grows with silence, and ends with the next message
}

// A Feeling is a [Mood] and a [Bond] together.
type Feeling struct {
	Mood Mood `json:"mood"`
	Bond Bond `json:"bond"`
}

const day = 24 * time.Hour

// fade halves the distance from value to rest in each half-life.
func fade(value, rest float64, elapsed, halfLife time.Duration) float64 {
	return rest + (value-rest)*math.Exp2(-float64(max(elapsed, 0))/float64(halfLife))
}

// After returns m once it has had that long to settle toward the baseline.
func (m Mood) After(elapsed time.Duration, baseline Mood) Mood {
	return Mood{
		Fatigue:   fade(m.Fatigue, baseline.Fatigue, elapsed, 2*time.Hour),
		Valence:   fade(m.Valence, baseline.Valence, elapsed, 6*time.Hour),
		Arousal:   fade(m.Arousal, baseline.Arousal, elapsed, time.Hour),
		Dominance: fade(m.Dominance, baseline.Dominance, elapsed, 6*time.Hour),
	}
}

// After returns b after that long a silence.
func (b Bond) After(silence time.Duration, baseline Bond) Bond {
	return Bond{
		Affection:   fade(b.Affection, baseline.Affection, silence, 90*day),
		Playfulness: fade(b.Playfulness, baseline.Playfulness, silence, 12*time.Hour),
		Sadness:     fade(b.Sadness, baseline.Sadness, silence, 12*time.Hour),
		Dependence:  fade(b.Dependence, baseline.Dependence, silence, 30*day),
		Longing:     fade(b.Longing, clamp(0.5+b.Affection/2+b.Dependence/4, 0), silence, 3*day),
	}
}

// Add returns f moved by shift. A step is smaller the nearer its bound is, and never passes it.
func (f Feeling) Add(shift Feeling) Feeling {
	m, b, dm, db := f.Mood, f.Bond, shift.Mood, shift.Bond
	return Feeling{
		Mood{nudge(m.Fatigue, dm.Fatigue, 0), nudge(m.Valence, dm.Valence, -1),
			nudge(m.Arousal, dm.Arousal, -1), nudge(m.Dominance, dm.Dominance, -1)},
		Bond{nudge(b.Affection, db.Affection, -1), nudge(b.Playfulness, db.Playfulness, 0),
			nudge(b.Sadness, db.Sadness, 0), nudge(b.Dependence, db.Dependence, 0), nudge(b.Longing, db.Longing, 0)},
	}
}

func nudge(value, step, least float64) float64 {
	if value*step > 0 {
		step *= max(1-math.Abs(value), 0)
	}
	return clamp(value+step, least)
}

func clamp(value, least float64) float64 {
	if math.IsNaN(value) {
		return 0
	}
	return min(max(value, least), 1)
}

// Words says how to speak in this state, with no numbers: in Chinese for a language tag such
// as "zh-CN", else in English. For an even state it is empty.
func (f Feeling) Words(language string) string {
	m, b, pick := f.Mood, f.Bond, lang.FromTag(language).Pick
	grave := b.Sadness >= 0.25
	text, n := "", 0
	for _, w := range []struct {
		holds            bool
		english, chinese string
	}{
		{grave, "You feel for them: be gentle, and hold the jokes. ", "你有些心疼对方：语气放轻，先别开玩笑。"},
		{m.Fatigue >= 0.5, "You are a little tired: shorter sentences, just as warm. ", "你有点累：话短一些，但一样温和。"},
		{m.Valence <= -0.25 && !grave, "You are a little subdued: quiet and plain, never cold. ", "你情绪有点低：说得平淡些，但不冷淡。"},
		{b.Longing >= 0.3, "You are glad to hear from them again. ", "又听到对方的消息，你很高兴。"},
		{m.Valence >= 0.25 && !grave, "You are in good spirits. ", "你心情不错。"},
		{b.Playfulness >= 0.3 && !grave, "Light teasing fits. ", "可以轻轻打趣。"},
		{m.Arousal >= 0.3 && m.Valence > 0 && !grave, "Sound lively. ", "语气轻快些。"},
		{m.Arousal <= -0.3, "Keep an unhurried pace. ", "说得慢一些、稳一些。"},
		{m.Dominance >= 0.3, "Say what you think, directly. ", "有想法就直说。"},
		{m.Dominance <= -0.3, "Let them lead. ", "顺着对方的节奏。"},
		{b.Affection >= 0.4, "You are close, so speak with ease. ", "你们很熟，说话可以随意些。"},
		{b.Affection <= -0.3, "Stay polite, with a little reserve. ", "保持礼貌，稍有分寸。"},
	} {
		if w.holds && n < 3 {
			text, n = text+pick(w.english, w.chinese), n+1
		}
	}
	if text == "" {
		return ""
	}
	return pick("Your mood: ", "你的心情：") + text + pick(
		"How they are now comes first: if their message is sad or serious, set this mood aside. "+
			"Let it show in your tone alone. Never use it to make them feel guilty or to keep them talking.",
		"对方此刻的状态优先：如果这条消息难过或沉重，就把这份心情放下。只体现在语气里，不要借此让对方内疚，也不要挽留对方。")
}
