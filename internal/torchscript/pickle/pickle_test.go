package pickle

import (
	"math"
	"reflect"
	"strings"
	"testing"
)

var sound = map[string]any{
	"\x80\x02N.": nil,
	"(K\xffM\x01\x01J\xfe\xff\xff\xff\x8a\x02\x00\xff\x8a\x00\x88t.": Tuple{255, 257, -2, -256, 0, true},
	"\x8a\x08\xff\xff\xff\xff\xff\xff\xff\x7f.":                      math.MaxInt,
	"G\x3f\xf8\x00\x00\x00\x00\x00\x00\x85.":                         Tuple{1.5},
	"X\x02\x00\x00\x00hir\x00\x01\x00\x00j\x00\x01\x00\x00)\x87.":    Tuple{"hi", "hi", Tuple{}},
	"]K\x01a(K\x02K\x03e.":                                           &List{[]any{1, 2, 3}},
	"}K\x01K\x02s(K\x03K\x04u.":                                      &Dict{[]any{1, 2, 3, 4}},
	"cm\nC\n)\x81K\x07Qb.":                                           &Object{"m.C", Tuple{}, Persistent{7}},
	"cos\ngetcwd\n)R.":                                               &Object{Class: "os.getcwd", Args: Tuple{}},
}

var unsound = map[string]string{
	"": "ends early", "X\xff\xff\xff\xffa.": "ends early", "cos": "ends early", ".": "more values", "t.": "more values",
	"NNa.": "lacks", "NNb.": "lacks", "h\x01.": "never stored", "}(Nu.": "no value", "I1\n.": "opcode 0x49",
	"\x8a\x09123456789.": "64 bits",
}

func TestRead(t *testing.T) {
	for data, want := range sound {
		if got, err := Read([]byte(data)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %#v, %v; want %#v", data, got, err, want)
		}
	}
	for data, phrase := range unsound {
		if _, err := Read([]byte(data)); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%q gives %v, want %q", data, err, phrase)
		}
	}
}

func FuzzRead(f *testing.F) {
	for data := range sound {
		f.Add([]byte(data))
	}
	for data := range unsound {
		f.Add([]byte(data))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := Read(data); err == nil && !strings.Contains(string(data), ".") {
			t.Error("a pickle with no STOP was read")
		}
	})
}
