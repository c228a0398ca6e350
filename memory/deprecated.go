package memory

import (
	"context"
	"iter"
	"time"
)

// These methods have moved to the parts of a store.

// Backlogs calls [ReviewQueue.Backlogs].
//
// Deprecated: Use [Store.ReviewQueue] and [ReviewQueue.Backlogs].
func (s *Store) Backlogs(ctx context.Context) ([]ReviewBacklog, error) {
	return s.ReviewQueue().Backlogs(ctx)
}

// Jobs calls [ReviewQueue.Jobs].
//
// Deprecated: Use [Store.ReviewQueue] and [ReviewQueue.Jobs].
func (s *Store) Jobs(ctx context.Context, v View) ([]Job, error) {
	return s.ReviewQueue().Jobs(ctx, v)
}

// RetryJobs calls [ReviewQueue.RetryJobs].
//
// Deprecated: Use [Store.ReviewQueue] and [ReviewQueue.RetryJobs].
func (s *Store) RetryJobs(ctx context.Context, v View, ids ...int64) (int, error) {
	return s.ReviewQueue().RetryJobs(ctx, v, ids...)
}

// StartJob calls [ReviewQueue.StartJob].
//
// Deprecated: Use [Store.ReviewQueue] and [ReviewQueue.StartJob].
func (s *Store) StartJob(ctx context.Context, scope Scope, early bool, nums ...int64) (Job, error) {
	return s.ReviewQueue().StartJob(ctx, scope, early, nums...)
}

// JobMessages calls [ReviewQueue.JobMessages].
//
// Deprecated: Use [Store.ReviewQueue] and [ReviewQueue.JobMessages].
func (s *Store) JobMessages(ctx context.Context, job Job) ([]Message, error) {
	return s.ReviewQueue().JobMessages(ctx, job)
}

// RenewJob calls [ReviewQueue.RenewJob].
//
// Deprecated: Use [Store.ReviewQueue] and [ReviewQueue.RenewJob].
func (s *Store) RenewJob(ctx context.Context, job Job) error {
	return s.ReviewQueue().RenewJob(ctx, job)
}

// SaveJob calls [ReviewQueue.SaveJob].
//
// Deprecated: Use [Store.ReviewQueue] and [ReviewQueue.SaveJob].
func (s *Store) SaveJob(ctx context.Context, job Job, setAside ...int64) error {
	return s.ReviewQueue().SaveJob(ctx, job, setAside...)
}

// SaveDraft calls [ReviewQueue.SaveDraft].
//
// Deprecated: Use [Store.ReviewQueue] and [ReviewQueue.SaveDraft].
func (s *Store) SaveDraft(ctx context.Context, v View, plan Plan) error {
	return s.ReviewQueue().SaveDraft(ctx, v, plan)
}

// Draft calls [ReviewQueue.Draft].
//
// Deprecated: Use [Store.ReviewQueue] and [ReviewQueue.Draft].
func (s *Store) Draft(ctx context.Context, v View) (Plan, error) {
	return s.ReviewQueue().Draft(ctx, v)
}

// Changes calls [Index.Changes].
//
// Deprecated: Use [Store.Index] and [Index.Changes].
func (s *Store) Changes(ctx context.Context, owner string, after Cursor, limit int) (Changes, error) {
	return s.Index().Changes(ctx, owner, after, limit)
}

// Fetch calls [Index.Fetch].
//
// Deprecated: Use [Store.Index] and [Index.Fetch].
func (s *Store) Fetch(ctx context.Context, v View, nums []int64) (map[int64]Message, map[int64]Memory, error) {
	return s.Index().Fetch(ctx, v, nums)
}

// Touch calls [Index.Touch].
//
// Deprecated: Use [Store.Index] and [Index.Touch].
func (s *Store) Touch(ctx context.Context, v View, ids ...string) error {
	return s.Index().Touch(ctx, v, ids...)
}

// Unembedded calls [Index.Unembedded].
//
// Deprecated: Use [Store.Index] and [Index.Unembedded].
func (s *Store) Unembedded(ctx context.Context, owner, model string, after int64, limit int) ([]Unembedded, error) {
	return s.Index().Unembedded(ctx, owner, model, after, limit)
}

// PutVectors calls [Index.PutVectors].
//
// Deprecated: Use [Store.Index] and [Index.PutVectors].
func (s *Store) PutVectors(ctx context.Context, owner, model string, items []Unembedded, values [][]float32) (int, error) {
	return s.Index().PutVectors(ctx, owner, model, items, values)
}

// Vectors calls [Index.Vectors].
//
// Deprecated: Use [Store.Index] and [Index.Vectors].
func (s *Store) Vectors(ctx context.Context, owner, model string, after Cursor, limit int) (VectorPage, error) {
	return s.Index().Vectors(ctx, owner, model, after, limit)
}

// FetchVectors calls [Index.FetchVectors].
//
// Deprecated: Use [Store.Index] and [Index.FetchVectors].
func (s *Store) FetchVectors(ctx context.Context, owner, model string, nums []int64) (map[int64][]float32, error) {
	return s.Index().FetchVectors(ctx, owner, model, nums)
}

// VectorStatus calls [Index.VectorStatus].
//
// Deprecated: Use [Store.Index] and [Index.VectorStatus].
func (s *Store) VectorStatus(ctx context.Context, owner, model string) (VectorStatus, error) {
	return s.Index().VectorStatus(ctx, owner, model)
}

// DropVectors calls [Index.DropVectors].
//
// Deprecated: Use [Store.Index] and [Index.DropVectors].
func (s *Store) DropVectors(ctx context.Context, keep string) (int, error) {
	return s.Index().DropVectors(ctx, keep)
}

// Place calls [Chat.Place].
//
// Deprecated: Use [Store.Chat] and [Chat.Place].
func (s *Store) Place(ctx context.Context, v View, h History) (Exchange, error) {
	return s.Chat().Place(ctx, v, h)
}

// SaveExchange calls [Chat.SaveExchange].
//
// Deprecated: Use [Store.Chat] and [Chat.SaveExchange].
func (s *Store) SaveExchange(ctx context.Context, v View, x Exchange, reply *Message) ([]Message, error) {
	return s.Chat().SaveExchange(ctx, v, x, reply)
}

// Attach calls [Chat.Attach].
//
// Deprecated: Use [Store.Chat] and [Chat.Attach].
func (s *Store) Attach(ctx context.Context, v View, num int64, attachments []Attachment) error {
	return s.Chat().Attach(ctx, v, num, attachments)
}

// Withdraw calls [Chat.Withdraw].
//
// Deprecated: Use [Store.Chat] and [Chat.Withdraw].
func (s *Store) Withdraw(ctx context.Context, v View, nums ...int64) error {
	return s.Chat().Withdraw(ctx, v, nums...)
}

// Sessions calls [Chat.Sessions].
//
// Deprecated: Use [Store.Chat] and [Chat.Sessions].
func (s *Store) Sessions(ctx context.Context, v View, before int64) iter.Seq2[Message, error] {
	return s.Chat().Sessions(ctx, v, before)
}

// BeginReply calls [Chat.BeginReply].
//
// Deprecated: Use [Store.Chat] and [Chat.BeginReply].
func (s *Store) BeginReply(owner string) func() {
	return s.Chat().BeginReply(owner)
}

// Replying calls [Chat.Replying].
//
// Deprecated: Use [Store.Chat] and [Chat.Replying].
func (s *Store) Replying(owner string) bool {
	return s.Chat().Replying(owner)
}

// WhileQuiet calls [Chat.WhileQuiet].
//
// Deprecated: Use [Store.Chat] and [Chat.WhileQuiet].
func (s *Store) WhileQuiet(ctx context.Context, owner string) (context.Context, context.CancelFunc) {
	return s.Chat().WhileQuiet(ctx, owner)
}

// Ping calls [Admin.Ping].
//
// Deprecated: Use [Store.Admin] and [Admin.Ping].
func (s *Store) Ping(ctx context.Context) error {
	return s.Admin().Ping(ctx)
}

// Check calls [Admin.Check].
//
// Deprecated: Use [Store.Admin] and [Admin.Check].
func (s *Store) Check(ctx context.Context) error {
	return s.Admin().Check(ctx)
}

// Rebuild calls [Admin.Rebuild].
//
// Deprecated: Use [Store.Admin] and [Admin.Rebuild].
func (s *Store) Rebuild(ctx context.Context) error {
	return s.Admin().Rebuild(ctx)
}

// Compact calls [Admin.Compact].
//
// Deprecated: Use [Store.Admin] and [Admin.Compact].
func (s *Store) Compact(ctx context.Context) error {
	return s.Admin().Compact(ctx)
}

// SyncCopies calls [Admin.SyncCopies].
//
// Deprecated: Use [Store.Admin] and [Admin.SyncCopies].
func (s *Store) SyncCopies(ctx context.Context) error {
	return s.Admin().SyncCopies(ctx)
}

// Backup calls [Admin.Backup].
//
// Deprecated: Use [Store.Admin] and [Admin.Backup].
func (s *Store) Backup(ctx context.Context, file string) error {
	return s.Admin().Backup(ctx, file)
}

// Restore calls [Admin.Restore].
//
// Deprecated: Use [Store.Admin] and [Admin.Restore].
func (s *Store) Restore(ctx context.Context, file string) (Restored, error) {
	return s.Admin().Restore(ctx, file)
}

// MoveTo calls [Admin.MoveTo].
//
// Deprecated: Use [Store.Admin] and [Admin.MoveTo].
func (s *Store) MoveTo(ctx context.Context, to *Store) (string, error) {
	return s.Admin().MoveTo(ctx, to)
}

// Expire calls [Admin.Expire].
//
// Deprecated: Use [Store.Admin] and [Admin.Expire].
func (s *Store) Expire(ctx context.Context, before time.Time) (int, error) {
	return s.Admin().Expire(ctx, before)
}

// Scopes calls [Admin.Scopes].
//
// Deprecated: Use [Store.Admin] and [Admin.Scopes].
func (s *Store) Scopes(ctx context.Context) ([]ScopeInfo, error) {
	return s.Admin().Scopes(ctx)
}

// Pools calls [Admin.Pools].
//
// Deprecated: Use [Store.Admin] and [Admin.Pools].
func (s *Store) Pools(ctx context.Context, owner string) ([]ScopeInfo, error) {
	return s.Admin().Pools(ctx, owner)
}

// CheckMessages calls [Admin.CheckMessages].
//
// Deprecated: Use [Store.Admin] and [Admin.CheckMessages].
func (s *Store) CheckMessages(ctx context.Context, v View, messages ...Message) (Appended, error) {
	return s.Admin().CheckMessages(ctx, v, messages...)
}

// RestoreMemories calls [Admin.RestoreMemories].
//
// Deprecated: Use [Store.Admin] and [Admin.RestoreMemories].
func (s *Store) RestoreMemories(ctx context.Context, v View, memories []Memory) (Appended, error) {
	return s.Admin().RestoreMemories(ctx, v, memories)
}

// DueRecords calls [Admin.DueRecords].
//
// Deprecated: Use [Store.Admin] and [Admin.DueRecords].
func (s *Store) DueRecords(ctx context.Context, kind string, by time.Time, limit int) ([]Record, error) {
	return s.Admin().DueRecords(ctx, kind, by, limit)
}

// RecordVersion calls [Admin.RecordVersion].
//
// Deprecated: Use [Store.Admin] and [Admin.RecordVersion].
func (s *Store) RecordVersion(ctx context.Context, v View, kind, key string) (int64, error) {
	return s.Admin().RecordVersion(ctx, v, kind, key)
}
