package outbox

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestAStalledReaderHoldsNobodyUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, w := io.Pipe()
		o := New(w, false)
		fmt.Fprintln(o, "first")
		synctest.Wait()
		const size, sent = 1024, 100
		for i := range sent {
			fmt.Fprintf(o, "%*d\n", size-1, i)
		}
		began := time.Now()
		o.Flush()
		o.Flush()
		if waited := time.Since(began); waited < FlushTimeout || waited > FlushTimeout+10*time.Millisecond {
			t.Errorf("two flushes waited %v", waited)
		}

		var got strings.Builder
		go func() { _, _ = io.Copy(&got, r) }()
		synctest.Wait()
		fmt.Fprintln(o, "last")
		o.Close()
		w.Close()
		synctest.Wait()
		const kept = capacity / size
		end := fmt.Sprintf(" %d\nwarning: messages were dropped while nothing read this output: %d\nlast\n",
			kept-1, sent-kept)
		if text := got.String(); !strings.HasPrefix(text, "first\n") || !strings.HasSuffix(text, end) {
			t.Errorf("the output ends in %q", text[max(len(text)-100, 0):])
		}
	})
}

func TestTheStatusLineStaysBelow(t *testing.T) {
	var got strings.Builder
	o := New(&got, true)
	o.SetStatus([]byte("status"))
	o.Flush()
	fmt.Fprint(o, "a\nb\n")
	o.Flush()
	o.SetStatus(nil)
	o.Close()
	fmt.Fprintln(o, "too late")
	if want := "status\r\x1b[Ka\r\nb\r\nstatus\r\x1b[K"; got.String() != want {
		t.Errorf("got %q, want %q", got.String(), want)
	}
}
