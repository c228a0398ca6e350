package terms

import "strings"

func set(words string) map[string]bool {
	all := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		all[word] = true
	}
	return all
}

var stopWords = set(`a about above after again against all also am an and any are as at be because been before being below
	between both but by can cannot could did do does doing done down during each either else ever few for from further had has
	have having he her here hers herself him himself his how i if in into is it its itself just me might more most must my myself
	no nor not of off on once only onto or other our ours ourselves out over own same shall she should so some such than that the
	their theirs them themselves then there these they this those through to too under until up upon us very was we were what
	when where whether which while who whom whose why will with within would yet you your yours yourself yourselves
	im ive dont didnt doesnt cant isnt wasnt thats whats youre u ur`)

// stopChars are the Chinese characters that are nearly always function words.
const stopChars = "的了是在我你您他她它们們这這那哪什么麼吗嗎呢吧啊呀哦嘛啦个個和与與及或也都就还還很把被之其着得有没沒不怎谁誰啥些"

var stopCharTable = func() (table [0x5200]bool) {
	for _, r := range stopChars {
		table[r-0x4E00] = true
	}
	return table
}()

func isStopChar(r rune) bool { return isHan(r) && stopCharTable[r-0x4E00] }

var irregularPast = set(`was were had did went got took made came saw met bought found gave ran won lost left began ate wrote told`)

// IsPast reports whether a folded word looks like an English verb in the past tense.
func IsPast(word string) bool {
	return irregularPast[word] || len(word) > 4 && strings.HasSuffix(word, "ed") && !strings.HasSuffix(word, "eed")
}

// baseForms maps what a stemmer cannot reach, irregular and familiar forms, to the first word of each group.
var baseForms = func() map[string]string {
	forms := map[string]string{}
	for group := range strings.SplitSeq(`become became, begin began begun, bite bitten, blow blew blown, break broke broken,
		bring brought, build built, burn burnt, buy bought, catch caught, choose chose chosen, come came, deal dealt, dig dug,
		draw drew drawn, dream dreamt, drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt,
		fight fought, find found, fly flew flown, forget forgot forgotten, forgive forgave forgiven, freeze froze frozen,
		get got gotten, give gave given, go went gone goes, grow grew grown, hang hung, hear heard, hide hid hidden, hold held,
		keep kept, know knew known, lead led, learn learnt, leave left, lend lent, lose lost, make made, mean meant, meet met,
		pay paid, ride rode ridden, ring rang, run ran, say said, see saw seen, seek sought, sell sold, send sent, shake shook,
		shoot shot, show shown, sing sang sung, sit sat, sleep slept, speak spoke spoken, spend spent, stand stood,
		steal stole stolen, swim swam swum, take took taken, teach taught, tear tore torn, tell told, think thought,
		throw threw thrown, understand understood, wake woke woken, wear wore worn, win won, write wrote written,
		child children kid kids kiddo kiddos, man men, woman women, foot feet, tooth teeth, mouse mice, wife wives, knife knives,
		mother mom moms mum mommy mummy mama, father dad dads daddy papa, grandmother grandma granny, grandfather grandpa,
		sister sis, husband hubby, family fam, dog doggy doggo, puppy pup pups, cat kitty, photo photos pic pics picture pictures,
		favorite favourite favourites fave fav faves, color colour colours, theater theatre, birthday bday, university uni,
		bike bicycle bicycles, movie film films, television tv, vacation vacay`, ",") {
		words := strings.Fields(group)
		for _, word := range words[1:] {
			forms[word] = words[0]
		}
	}
	return forms
}()
