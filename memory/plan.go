package memory

import "time"

// The format versions of plans. [Store.Preview] writes the lowest that a plan needs, so that older versions
// of this package can apply what they understand.
const (
	PlanFormat       = 1
	LatestPlanFormat = 2 // adds situations, chapters, boundaries, retire, and the fields yearly, corrects, ended and died
)

// A Plan is a list of changes to one owner's memories. It can be previewed,
// applied as a whole, and undone. As JSON it can be edited by hand.
type Plan struct {
	Format int    `json:"format,omitempty"` // if 0, 1
	Owner  string `json:"owner,omitempty"`  // if set, no other owner can apply it
	By     Author `json:"by,omitempty"`     // if empty, [ByUser]
	Ops    []Op   `json:"ops"`

	// Versions holds the version at which the author saw each memory. If one that
	// the plan touches has changed since, the plan is stale. [Store.Preview] fills it in.
	Versions map[string]int64 `json:"versions,omitempty"`
	// Reviewed lists, by Num, the messages that applying the plan takes off the review queue.
	// If one has been reviewed, replaced or erased since, a plan that changes anything is stale.
	Reviewed []int64 `json:"reviewed,omitempty"`
	// Forgets is [Owner.Forgets] from before the author read those messages. If part of
	// one has been forgotten since, the plan is stale. If nil, [Store.Preview] fills it in.
	Forgets *int64 `json:"forgets,omitempty"`
	// Asked is the Num of the chat message that asked for the plan. An undo takes it and its reply
	// out of use, as it does a note, unless other memories rest on it.
	Asked int64 `json:"-"`
}

// Author says who made a plan, and so how far it is trusted.
type Author string

const (
	// ByUser plans may do anything.
	ByUser Author = "user"
	// ByReview plans come from a model. They cannot accept, reject, retire, protect, remove a
	// label, rewrite a protected memory or another speaker's, or repeat what the user
	// rejected. Their expressions wait for the user, and their [OpForget] is an [OpHide].
	ByReview Author = "review"
)

// An Op is one step of a [Plan].
type Op struct {
	Op OpKind `json:"op"`
	// ID is the memory acted on. For OpAdd it is optional, and means the same as As.
	ID   string   `json:"id,omitempty"`
	As   string   `json:"as,omitempty"`   // a name by which later steps refer to the memory that OpAdd or OpSupersede writes
	With []string `json:"with,omitempty"` // further memories, for OpMerge, OpSupersede and OpLink
	Content
	Core    bool   `json:"core,omitempty"`    // the memory that the step writes is a core one
	Pending bool   `json:"pending,omitempty"` // OpAdd, OpSupersede: wait for the user
	Off     bool   `json:"off,omitempty"`     // OpLink, OpLabel, OpFreeze, OpCore, OpProtect, OpClose, OpHide: do the reverse
	Keep    bool   `json:"keep,omitempty"`    // OpAccept: keep what it conflicts with as well
	Reason  string `json:"reason,omitempty"`  // for the reader of the plan; not stored
}

func (op Op) needsFormat2() bool { return fold(op.Op) == OpRetire || op.Content.needsFormat2() }

// OpKind names what an [Op] does.
type OpKind string

// The operations of a plan.
const (
	// OpAdd stores a new memory. If one says exactly the same already, it gains the evidence instead.
	OpAdd OpKind = "add"
	// OpRefine overwrites the fields of ID that the step sets, and adds its evidence, keywords and situations.
	OpRefine OpKind = "refine"
	// OpMerge refines ID, and folds the memories in With into it: it gains their evidence, and they go.
	OpMerge OpKind = "merge"
	// OpSupersede stores a new memory in place of ID and With, which stay as history. Kind,
	// subject and attribute default to ID's. If Pending, the old ones stay active until it is accepted.
	OpSupersede OpKind = "supersede"
	OpLink      OpKind = "link"    // links ID and each of With, both ways
	OpFreeze    OpKind = "freeze"  // sets Frozen
	OpRelease   OpKind = "release" // drops the detail; summary and evidence stay
	// OpLabel adds Labels to ID and its source messages or, with no ID, to the
	// messages that Evidence names (no quote is needed). What rests on them gains the labels too.
	OpLabel   OpKind = "label"
	OpCore    OpKind = "core"    // sets Core
	OpProtect OpKind = "protect" // sets Protected
	OpClose   OpKind = "close"   // closes a thread
	OpAccept  OpKind = "accept"  // adopts a pending or rejected memory; for a hidden one, confirms its erasure
	OpReject  OpKind = "reject"  // turns a memory down; for a hidden one, declines its erasure
	OpRetire  OpKind = "retire"  // makes an active memory history, with nothing in its place
	OpHide    OpKind = "hide"    // sets Forgetting
	OpForget  OpKind = "forget"  // as [Store.Forget]; cannot be undone
)

// A Change is what a plan does to one memory. Before is nil for a new one, After for one that is gone.
type Change struct {
	Before *Memory `json:"before,omitempty"`
	After  *Memory `json:"after,omitempty"`
}

// A Preview is what a plan would do.
type Preview struct {
	Plan    Plan        // the steps that pass the checks, with Versions filled in
	Changes []Change    // what those steps do; new memories get other ids when applied
	Refused []ItemError // the other steps, by their index in the plan given
}

// An Entry is the journal's account of one applied plan.
type Entry struct {
	ID       int64     `json:"id"` // 0 if the plan changed no memory and no label, and so was not journalled
	Time     time.Time `json:"time"`
	By       Author    `json:"by"`
	Changes  []Change  `json:"changes"`            // forgotten memories are left out
	Undone   bool      `json:"undone,omitempty"`   // it has been undone
	Final    bool      `json:"final,omitempty"`    // a forget has left nothing in it that can be undone
	Repeated bool      `json:"repeated,omitempty"` // the plan had been applied before, and this call changed nothing
}
