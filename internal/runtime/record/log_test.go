package record_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/mcap"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/record"
	. "github.com/trotrt/trot/internal/runtime/record/recordtest"
)

// fill gives every field, of the first 12 joints, a value of its own.
func fill(v reflect.Value, next *int) {
	switch *next++; v.Kind() {
	case reflect.Pointer:
		fill(v.Elem(), next)
	case reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i), next)
		}
	case reflect.Slice, reflect.Array:
		if v.Len() == 0 {
			v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		}
		for i := 0; i < v.Len() && (v.Len() != hal.MaxJoints || i < 12); i++ {
			fill(v.Index(i), next)
		}
	case reflect.Bool:
		v.SetBool(true)
	case reflect.String:
		v.SetString(fmt.Sprint(*next))
	default:
		v.Set(reflect.ValueOf(*next%255 + 1).Convert(v.Type()))
	}
}

// A field that is added to a tick must be added to the log.
func TestEveryFieldIsLogged(t *testing.T) {
	run := NewRun(Recurrent())
	var want string
	show := func(t loop.Tick) string {
		in, out := *t.In, *t.Out
		t.In, t.Out = nil, nil
		return fmt.Sprintf("%#v\n%#v\n%#v", t, in, out)
	}
	run.Loop.Observers = append(run.Loop.Observers, observer(func(t *loop.Tick) {
		fill(reflect.ValueOf(t), new(int))
		t.Out.Policy = 0
		want = show(*t)
	}))
	var got string
	_ = read(run.Bytes(t, 1)).Each(func(t *record.Tick) error { got = show(t.Tick); return nil })
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// ticksOf prints each tick that can be read.
func ticksOf(file []byte) (ticks []string, log *record.Log, err error) {
	if log, err = record.Read(bytes.NewReader(file), int64(len(file))); err == nil {
		err = log.Each(func(t *record.Tick) error {
			ticks = append(ticks, fmt.Sprint(t.Index, t.In.State.Position[:12], t.Out.Target[:12], t.Step))
			return nil
		})
	}
	return ticks, log, err
}

func shortLog(t testing.TB) []byte { return NewRun(Policy(onnxtest.Dense(47, 2, 12), nil)).Bytes(t, 6) }

func TestCutLogKeepsEveryWholeTick(t *testing.T) {
	file := shortLog(t)
	all, _, _ := ticksOf(file)
	var ends []int
	for r := must.Get(mcap.NewReader(bytes.NewReader(file), int64(len(file)))); len(ends) < len(all); {
		if m := must.Get(r.Next()); m.Channel == 1 {
			ends = append(ends, bytes.Index(file, m.Data)+len(m.Data))
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	sizes := slices.Clone(ends)
	for _, end := range ends {
		sizes = append(sizes, end-1, end+1)
	}
	for range 200 {
		sizes = append(sizes, 1+random.IntN(len(file)-1))
	}
	for _, size := range sizes {
		whole, _ := slices.BinarySearch(ends, size+1)
		got, log, err := ticksOf(file[:size])
		wronglyRefused := err != nil && (whole > 0 || !strings.Contains(err.Error(), "cut off"))
		wronglyRead := err == nil && (!log.Cut || log.Damage != nil || !slices.Equal(got, all[:whole]))
		if wronglyRefused || wronglyRead {
			t.Fatalf("cut at %d: %d ticks of %d, %v", size, len(got), whole, err)
		}
	}

	// In the chunk that is cut, each message's own checksum is all there is.
	for range 200 {
		bad, at := slices.Clone(file[:ends[4]]), ends[3]-1-random.IntN(700)
		bad[at] ^= 1 << random.IntN(8)
		got, log, _ := ticksOf(bad)
		if len(log.Damage) != 1 || !slices.Equal(got, slices.Concat(all[:3], all[4:5])) {
			t.Fatalf("byte %d flipped: %d ticks, damage %q", at, len(got), log.Damage)
		}
	}
}

func TestOtherFilesAreNamed(t *testing.T) {
	withHeader := func(name, text string) string {
		var b bytes.Buffer
		w := mcap.NewWriter(&b, "other", nil)
		_, _ = w.Attach(name, "", 0, int64(len(text)), strings.NewReader(text)), w.Close()
		return b.String()
	}
	for want, file := range map[string]string{
		"is empty":             "",
		"not an MCAP file":     "t,q\n0,1\n",
		`that "other" wrote`:   withHeader("calibration.yaml", "a: 1"),
		"has format 99":        withHeader("trot.json", `{"format": 99, "robot": 5}`),
		"trot.json in the log": withHeader("trot.json", `{"format": 1}`),
	} {
		if _, _, err := ticksOf([]byte(file)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzLog(f *testing.F) {
	file := shortLog(f)
	head := bytes.Index(file, []byte("trot_msgs")) - 200
	f.Add(file[head:])
	f.Fuzz(func(t *testing.T, rest []byte) {
		if ticks, _, _ := ticksOf(slices.Concat(file[:head], rest)); len(ticks) > len(rest)/700 {
			t.Errorf("%d ticks in %d bytes", len(ticks), len(rest))
		}
	})
}
