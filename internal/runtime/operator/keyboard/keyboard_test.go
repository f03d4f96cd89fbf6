package keyboard

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
)

// bench is a Listener on a made-up terminal, in virtual time.
type bench struct {
	*Listener
	now           time.Duration
	typed         []byte
	front, held   bool
	answers       bool
	asked         int
	walking       bool
	effects, said []string
}

func newBench() *bench {
	b := &bench{front: true, walking: true}
	did := func(what string) { b.effects = append(b.effects, what) }
	b.Listener = newListener(b, &Keys{
		Range:       func() [3]policy.Range { return [3]policy.Range{{-0.1, 0.2}, {-1, 1}, {-1, 1}} },
		Walking:     func() bool { return b.walking },
		Request:     func(r control.Request) { did(r.String()) },
		SetVelocity: func(v [3]float32) { did(fmt.Sprint(v)) },
		NextPolicy:  func() { did("next") },
		Quit:        func() { did("quit") },
		Suspend:     func() { did("suspend") },
		Abandon:     func() { did("abandon") },
		Note:        func(note string) { b.said = append(b.said, note) },
		Now:         func() time.Duration { return b.now },
	})
	b.wait(pollInterval)
	b.said = nil
	return b
}

func (b *bench) claim() (held, anew bool) {
	anew = b.front && !b.held
	b.held = b.front
	return b.held, anew
}

func (b *bench) read(p []byte, wait time.Duration) int {
	if !b.held || len(b.typed) == 0 {
		b.now += wait
		return 0
	}
	n := copy(p, b.typed)
	b.typed = b.typed[n:]
	return n
}

func (b *bench) send([]byte) {
	b.asked++
	if b.answers {
		b.typed = append(b.typed, "\x1b[12;31R"...)
	}
}

func (*bench) lend(func()) {}
func (*bench) close()      {}

func (b *bench) wait(d time.Duration) {
	for end := b.now + d; b.now < end; {
		b.step()
	}
}

// keyIn types, and returns what has been done since it was last called.
func (b *bench) keyIn(text string) string {
	b.typed = append(b.typed, text...)
	for b.front && len(b.typed) > 0 {
		b.step()
	}
	done := strings.Join(b.effects, " ")
	b.effects = nil
	return done
}

func (b *bench) expect(t *testing.T, typed, want string) {
	t.Helper()
	if got := b.keyIn(typed); got != want {
		t.Errorf("%.60q does %q, want %q", typed, got, want)
	}
}

func (b *bench) saidOnce(t *testing.T, phrase string) {
	t.Helper()
	if strings.Count(strings.Join(b.said, "\n"), phrase) != 1 {
		t.Errorf("said %q, want %q once", b.said, phrase)
	}
}

func TestKeys(t *testing.T) {
	for typed, want := range map[string]string{
		"12n3 c\x03\x1a": "stand walk next sit stop clear quit suspend",
		"wWws":           "[0.1 0 0] [0.2 0 0] [0.2 0 0] [0.1 0 0]",
		"aex":            "[0 0.1 0] [0 0.1 -0.1] [0 0 0]",
		"w1":             "[0.1 0 0] [0 0 0] stand",
		"\x1b[A\x1bOD":   "[0.1 0 0] [0.1 0 0.1]",
	} {
		newBench().expect(t, typed, want)
	}
}

func TestALevelThatIsNoLongerObeyedIsForgotten(t *testing.T) {
	b := newBench()
	b.keyIn("aaa")
	b.keys.Obeyed = func() bool { return false }
	b.expect(t, "w", "[0.1 0 0]")
}

func TestSpeedKeysNeedAWalk(t *testing.T) {
	b := newBench()
	b.walking = false
	b.expect(t, "wwww\x1b[A2", "walk")
	b.saidOnce(t, "only while the robot walks")
	b.walking = true
	b.expect(t, "w", "[0.1 0 0]")
}

func TestALevelLastsWhileTheTerminalAnswers(t *testing.T) {
	b := newBench()
	b.answers = true
	b.wait(time.Second)
	b.expect(t, "w", "[0.1 0 0]")
	b.wait(10 * time.Second)
	b.expect(t, "", "")
	if b.asked < 50 || b.asked > 51 {
		t.Errorf("asked %d times in 10 s", b.asked)
	}

	b.answers = false
	b.wait(750 * time.Millisecond)
	b.expect(t, "", "")
	b.wait(250 * time.Millisecond)
	b.expect(t, "", "abandon")
	b.saidOnce(t, "did not answer")

	// The link returns with what was typed at the frozen screen, and then with the replies.
	b.expect(t, "www\x1b[1;1R\x1b[1;1R", "")
	b.expect(t, "w", "[0.1 0 0]")
}

func TestWhereNothingAnswersAKeyMustBeRepeated(t *testing.T) {
	b := newBench()
	for range 5 {
		b.keyIn("w")
		b.wait(900 * time.Millisecond)
		b.expect(t, "", "")
	}
	b.wait(100 * time.Millisecond)
	b.expect(t, "w", "abandon [0.1 0 0]")
	b.saidOnce(t, "keep a key held down")
}

func TestOnlyAStopOutlastsAPause(t *testing.T) {
	b := newBench()
	b.now += 3 * time.Second
	b.expect(t, "1"+strings.Repeat("2w", 500)+" c\x03", "stop quit")
	b.saidOnce(t, "are ignored")
	b.wait(pollInterval)
	b.expect(t, "1", "stand")
}

func TestKeysFollowTheForeground(t *testing.T) {
	b := newBench()
	b.keyIn("w")
	b.front = false
	b.wait(pollInterval)
	b.expect(t, "1 c", "abandon")
	if b.Heard() {
		t.Error("keys are heard in the background")
	}
	b.front = true
	b.wait(pollInterval)
	b.expect(t, "", "stop")
	b.expect(t, "c", "clear")
	if !b.Heard() {
		t.Error("keys are not heard in the foreground")
	}
}
