// Package latest hands the newest value from one side to another, and neither ever waits.
package latest

import "sync/atomic"

// fresh is a bit beside the index of the middle slot. It says that the reader has not seen that slot's value.
const fresh = 4

// Value is a triple buffer for one writer and one reader. Several on a side need a lock among themselves.
type Value[T any] struct {
	slots          [3]T
	writer, reader uint32        // the slot that each side owns
	middle         atomic.Uint32 // the third, which they swap theirs for
}

// New makes a Value whose three slots each start as what initial returns.
func New[T any](initial func() T) *Value[T] {
	v := &Value[T]{slots: [3]T{initial(), initial(), initial()}, reader: 1}
	v.middle.Store(2)
	return v
}

// Draft is the writer's slot. It holds some older value, so fill in all of it.
func (v *Value[T]) Draft() *T { return &v.slots[v.writer] }

// Publish makes the draft the newest value.
func (v *Value[T]) Publish() { v.writer = v.middle.Swap(v.writer|fresh) &^ fresh }

// Load returns the newest value, which is the reader's until its next Load.
func (v *Value[T]) Load() *T {
	if v.middle.Load()&fresh != 0 {
		v.reader = v.middle.Swap(v.reader) &^ fresh
	}
	return &v.slots[v.reader]
}
