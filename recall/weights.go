package recall

// The ranking's constants. They were set together on the public data that docs/benchmarks.md names,
// with one setting for all sets and both languages.

// The words of a query.
const (
	saturation     float32 = 1.7  // BM25's k1
	lengthNorm     float32 = 0.8  // BM25's b
	repeatPower    float32 = 0.3  // of a term's count in the query
	charWeight     float32 = 0.5  // a single Chinese character, beside a pair
	edgeWeight     float32 = 0.35 // a pair that holds a function word
	fillerWeight   float32 = 0.45 // a word that names no topic
	dateWordWeight float32 = 0.1  // a word of a date
	nameWeight     float32 = 0.3  // the name of a regular speaker
	kinWeight      float32 = 0.3  // another form of a word
	relatedWeight  float32 = 0.65 // a word that [terms.Related] gives
	wordingWeight  float32 = 0.8  // a word of [Query.Also]
	borrowedWeight float32 = 0.7  // a word of the last turn
)

// The turns around a match.
const (
	nextWeight     float32 = 0.4  // a match counts so much for the turn after it
	answerWeight   float32 = 0.2  // and so much more, if it was a question
	previousWeight float32 = 0.3  // for the turn before it
	stepWeight     float32 = 0.8  // for each further turn
	sameWeight     float32 = 0.65 // for a turn of the same speaker
	pauseHours     float32 = 3    // a pause of this length halves it
	restWeight     float32 = 0.2  // of the matches beside the best one
	sessionWeight  float32 = 0.2  // of each term's best match anywhere in the session
)

// What raises or lowers a score.
const (
	speakerBoost  float32 = 1.5  // said by the one speaker whom the query names
	guestBoost    float32 = 0.3  // said by someone named who seldom speaks
	selfBoost     float32 = 0.1  // said by the user, who asks about themselves
	timeBoost     float32 = 4    // of the time that the query names
	daysAfter     float32 = 3.5  // a message so long after that time gets half
	daysBefore    float32 = 2    // and one so long before it
	spanEdge      float32 = 1    // days added to the distance of whatever lies outside it
	datedWeight   float32 = 0.1  // for being of those days alone, beside the best match by words
	whenBoost     float32 = 0.3  // it says when, and the query asks when
	ageWeight     float32 = 0.05 // lost by the very oldest
	tellsBoost    float32 = 0.1  // in the first person
	recountsBoost float32 = 0.15 // in the past tense
	answersBoost  float32 = 0.12 // it follows another's question
	echoWeight    float32 = 0.5  // lost by a turn that only repeats the words of those before
	episodeBoost  float32 = 0.45 // said together with the best other hits
	episodeDays   float32 = 2    // said so long from them gets half
	lengthPower   float32 = 0.3  // of a short message's length
	fullLength            = 32   // in terms, from which a message is not short
	namesBoost    float32 = 0.17 // it holds a name
	memoryBoost   float32 = 0.6  // a memory, which has no neighbours to gain from
	ownWeight     float32 = 0.7  // of a memory's own score, if its proofs score less
	citedWeight   float32 = 0.2  // a better hit cites the same messages
	staleWeight   float32 = 0.6  // outdated, unless the query asks about the past
)

// The other signals, beside the best score by words.
const (
	vectorWeight float32 = 0.4  // the best cosine by itself
	vectorGain   float32 = 0.14 // the log of a score grows so much for each spread by which a cosine stands out
	contextGain  float32 = 0.22 // likewise for the mean of the turns around
	mostLead     float32 = 6    // in spreads
	graphWeight  float32 = 0.8
)

// What [Ranker.Recall] takes as relevant.
const (
	charProof   float32 = 0.3  // of a single character, beside a pair or a word
	kinProof    float32 = 0.7  // of another form of a word
	enoughProof float32 = 0.6  // one rare word, or two common ones
	enoughShare float32 = 0.4  // of the query's topic
	mostShare   float32 = 0.6  // of a question's topic, for one word to bring up what is sensitive or shown
	enoughScore float32 = 0.25 // of the best hit's
)
