package persona

import (
	"regexp"
	"strings"
	"time"
)

// cueBytes is how much of a message is searched for cues. Feeling shows early, and a pasted document has none.
const cueBytes = 600

// cues are in order of precedence: one message has one cause.
var cues = []struct {
	cause   string
	pattern *regexp.Regexp
	shift   Feeling
}{
	{"hostility", regexp.MustCompile(`\b(shut up|hate you|you suck|(you('re| are)) (so |really |an? )*(stupid|useless|dumb|idiot|annoying))\b|闭嘴|讨厌你|滚开|你给我滚|你(真|好|太|很|就是个?)(笨|蠢|烦|没用|废物)`),
		Feeling{Mood{Valence: -0.35, Arousal: 0.1, Dominance: -0.15}, Bond{Affection: -0.04, Playfulness: -0.5}}},
	{"distress", regexp.MustCompile(`\b(sad|depressed|lonely|anxious|scared|heartbroken|miserable|devastated|crying|cried|passed away|broke up|got fired|laid off|feel (awful|terrible))\b|难过|伤心|难受|想哭|崩溃|焦虑|害怕|孤独|委屈|去世|分手|被裁|不开心|心情不好|😭|😢`),
		Feeling{Mood{Valence: -0.2, Arousal: -0.15, Dominance: -0.1}, Bond{Affection: 0.02, Playfulness: -0.6, Sadness: 0.4}}},
	{"apology", regexp.MustCompile(`\b(i('m| am) sorry|i apologi[sz]e|my bad)\b|对不起|抱歉|我错了`),
		Feeling{Mood{Valence: 0.2, Dominance: 0.1}, Bond{Affection: 0.03}}},
	{"good news", regexp.MustCompile(`\b(happy|excited|thrilled|(good|great) news|i passed|got the job|got promoted|yay)\b|开心|高兴|好消息|太好了|太棒了|考上|升职|🎉`),
		Feeling{Mood{Valence: 0.35, Arousal: 0.35}, Bond{Affection: 0.01, Playfulness: 0.1, Sadness: -0.3}}},
	{"warmth", regexp.MustCompile(`\b(thank you|thanks|love you|missed you|miss you|you('re| are) (the best|great|sweet))\b|谢谢|多谢|喜欢你|爱你|想你了|你真好|有你真好|❤`),
		Feeling{Mood{Valence: 0.2, Dominance: 0.05}, Bond{Affection: 0.04, Sadness: -0.1, Dependence: 0.01}}},
	{"play", regexp.MustCompile(`\b(ha(ha)+|lol|lmao|just kidding)\b|哈哈|嘿嘿|笑死|逗你|😂|🤣`),
		Feeling{Mood{Valence: 0.12, Arousal: 0.15}, Bond{Affection: 0.005, Playfulness: 0.2, Sadness: -0.15}}},
}

var negation = regexp.MustCompile(`(\b(not|never|no longer)|n't) (\w+ ){0,2}$|(不|没有?|别)(是|太|再|会|用|怎么|那么|很)*$`)

// React returns how one message, said at that local time, moves a [Feeling], and names the
// cause: hostility, distress, apology, good news, warmth or play. It is a heuristic on plain
// wordings in Chinese and English, and calls no model. A message with no cue has no cause, and
// only tires the character a little, more so at night, and draws it a little closer.
func React(text string, at time.Time) (shift Feeling, cause string) {
	text = strings.ReplaceAll(strings.ToLower(text[:min(len(text), cueBytes)]), "’", "'")
	for _, cue := range cues {
		for _, match := range cue.pattern.FindAllStringIndex(text, -1) {
			if cause == "" && !negation.MatchString(text[:match[0]]) {
				shift, cause = cue.shift, cue.cause
			}
		}
	}
	shift.Mood.Fatigue = 0.008
	if hour := at.Hour(); hour >= 23 || hour < 5 {
		shift.Mood.Fatigue = 0.03
	}
	shift.Bond.Affection += 0.001
	shift.Bond.Dependence += 0.001
	return shift, cause
}
