//go:build linux

package firmware

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/hal/bridge/wire"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/testenv"
)

func load(t *testing.T, path string, v any) {
	if err := json.Unmarshal(must.Get(os.ReadFile(path)), v); err != nil {
		t.Fatal(err)
	}
}

func codec(t *testing.T, dir string, args ...any) string {
	var words []string
	for _, a := range args {
		words = append(words, fmt.Sprint(a))
	}
	return run(t, dir, "build/codec", words...)
}

func numbers(text string) (values []float64) {
	for word := range strings.FieldsSeq(text) {
		values = append(values, must.Get(strconv.ParseFloat(word, 64)))
	}
	return values
}

func wireVectors(t *testing.T, dir string) {
	var file struct {
		Frames []struct {
			Name, Text, Hex   string
			Kind, Seq, Joints int
			Values            []float64
		}
	}
	load(t, "../internal/hal/bridge/wire/testdata/vectors.json", &file)
	checked := 0
	for _, v := range file.Frames {
		switch {
		case v.Kind < int(wire.KindInfo):
			want := append([]float64{float64(v.Kind), float64(v.Seq)}, v.Values...)
			if got := numbers(codec(t, dir, "parse", v.Joints, v.Hex)); !slices.Equal(got, want) {
				t.Errorf("%s: got %v", v.Name, got)
			}
		case v.Kind == int(wire.KindState) && v.Values[2] != 7:
			continue // signals that the firmware never sends
		default:
			args := []any{"reply", v.Joints, v.Kind, v.Seq, v.Text}
			for _, value := range v.Values {
				args = append(args, value)
			}
			if got := codec(t, dir, args...); got != v.Hex {
				t.Errorf("%s: got %s", v.Name, got)
			}
		}
		checked++
	}
	// No vector fills a COBS block.
	long := wire.Frame{Kind: wire.KindInfo, Seq: 0x101, Payload: []byte("\x01\x07\x01\x01" + strings.Repeat("x", 300))}
	want := fmt.Sprintf("%x", long.Append(nil))
	got := codec(t, dir, "reply", 0, 0x81, 0x101, string(long.Payload[4:]), 1, 7, 0x101)
	if got != want || codec(t, dir, "parse", 0, want) != "129 257 " {
		t.Errorf("a long frame came out as %s", got)
	}
	if checked < 10 {
		t.Errorf("only %d vectors", checked)
	}
}

func motorVectors(t *testing.T, dir string) {
	var file struct {
		Commands, Replies []struct {
			Name, Hex                           string
			OK                                  bool
			ID, Mode, Tau, Dq, Q, Kp, Kd, Error float64
			Temperature                         float64 `json:"temp_c"`
		}
	}
	load(t, testenv.Shared(t, "vectors", "unitree_m8010.json"), &file)
	for _, v := range file.Commands {
		if got := codec(t, dir, "motor-command", v.ID, v.Mode, v.Q, v.Dq, v.Kp, v.Kd, v.Tau); got != v.Hex {
			t.Errorf("%s: got %s, want %s", v.Name, got, v.Hex)
		}
	}
	for _, v := range file.Replies {
		var want []float64
		if v.OK {
			want = []float64{v.ID, v.Mode, v.Tau, v.Dq, v.Q, v.Temperature, v.Error}
		}
		got := numbers(codec(t, dir, "motor-reply", "fdee00"+v.Hex))
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= 2e-7*math.Abs(b) }) {
			t.Errorf("%s: got %v, want %v", v.Hex, got, want)
		}
	}
	if len(file.Commands) == 0 || len(file.Replies) == 0 {
		t.Error("no vectors")
	}
}

// motorLimits needs no reference data, so the whole core is run without it too.
func motorLimits(t *testing.T, dir string) {
	nan := math.NaN()
	zeros := codec(t, dir, "motor-command", 0, 1, 0, 0, 0, 0, 0)
	if codec(t, dir, "motor-command", 0, 1, nan, nan, nan, nan, nan) != zeros {
		t.Error("NaN does not encode as zero")
	}
	const torqueAt, nearlyFull = 3, 32000
	for _, sign := range []int{-1, 1} {
		packet := must.Get(hex.DecodeString(codec(t, dir, "motor-command", 0, 1, 0, 0, 0, 0, math.Inf(sign))))
		if torque := int16(binary.LittleEndian.Uint16(packet[torqueAt:])); sign*int(torque) < nearlyFull {
			t.Errorf("a torque of %g encodes as %d", math.Inf(sign), torque)
		}
	}
}
