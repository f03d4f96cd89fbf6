package npz

import (
	"archive/zip"
	"bytes"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func fromBytes(t testing.TB, data []byte) *File {
	t.Helper()
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	return newFile("x.npz", archive)
}

// wrap makes an archive whose array "a" is these bytes.
func wrap(t testing.TB, member []byte) *File {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	w, _ := archive.CreateHeader(&zip.FileHeader{Name: "a.npy"})
	_, _ = w.Write(member)
	archive.Close()
	return fromBytes(t, data.Bytes())
}

func member(dtype, shape string, dataBytes int) []byte {
	header := "{'descr': '" + dtype + "', 'fortran_order': True, 'shape': " + shape + ", }\n"
	prefix := append([]byte("\x93NUMPY\x01\x00"), byte(len(header)), 0)
	return slices.Concat(prefix, []byte(header), make([]byte, dataBytes))
}

// numpy.savez_compressed wrote the sample. Its 2×3×4 arrays count up from -3, or from 0 if unsigned.
func TestReadsWhatNumPyWrites(t *testing.T) {
	f, err := Open("testdata/numpy.npz")
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	want := []Array{{"bool", []int{2}, []float32{1, 0}}, {"scalar", nil, []float32{7}}}
	for name := range strings.FieldsSeq("f2 f4 f8 big_f8 i1 i2 i4 i8 u1 u2 u4 u8 fortran") {
		a := Array{name, []int{2, 3, 4}, nil}
		for i := range 24 {
			if name[0] != 'u' {
				i -= 3
			}
			a.Data = append(a.Data, float32(i))
		}
		want = append(want, a)
	}
	for _, a := range want {
		if got, err := f.Read(a.Name); err != nil || !reflect.DeepEqual(got, a) {
			t.Errorf("got %v, %v; want %v", got, err, a)
		}
	}
	for name, phrase := range map[string]string{
		"text":   `"<U1"`,
		"object": `"|O"`,
		"absent": `it has ["big_f8" "bool"`,
	} {
		if _, err := f.Read(name); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestRoundTrip(t *testing.T) {
	arrays := []Array{
		{"a/b:0", []int{2, 1, 2}, []float32{1, 2, 3, 4}},
		{"empty", []int{0, 3}, nil},
		{"long", []int{9000}, slices.Repeat([]float32{1, 2, 3}, 3000)},
	}
	var data bytes.Buffer
	if err := Write(&data, arrays...); err != nil {
		t.Fatal(err)
	}
	for _, a := range arrays {
		if got, err := fromBytes(t, data.Bytes()).Read(a.Name); err != nil || !reflect.DeepEqual(got, a) {
			t.Errorf("%s: got shape %v, %v", a.Name, got.Shape, err)
		}
	}
	data.Bytes()[data.Len()/2] ^= 1
	if _, err := fromBytes(t, data.Bytes()).Read("long"); err == nil || !strings.Contains(err.Error(), "checksum") {
		t.Errorf("a flipped bit gives %v", err)
	}
}

func TestWriteRefusesWhatNumPyCouldNotRead(t *testing.T) {
	one := Array{"a", []int{1}, []float32{1}}
	for phrase, arrays := range map[string][]Array{
		"two arrays": {one, one},
		"short":      {{"a", []int{2}, one.Data}},
		"too many":   {{"a", []int{0}, one.Data}},
	} {
		if err := Write(io.Discard, arrays...); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s: %v", phrase, err)
		}
	}
}

var damaged = map[string][]byte{
	"over the limit": member("<f4", "(100000, 100000)", 0),
	"impossible":     member("<f4", "(-1,)", 0),
	"too short":      member("<f4", "(100000000,)", 8),
	"more data":      member("<f4", "(1,)", 8),
	"dtype":          member("<c8", "(1,)", 8),
	"header is":      []byte("\x93NUMPY\x02\x00\xff\xff\xff\xff{}"),
	"its .npy":       []byte("\x93NUMPY\x01\x00\x02\x00{}"),
}

func TestDamagedArrays(t *testing.T) {
	for phrase, data := range damaged {
		if _, err := wrap(t, data).Read("a"); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s: %v", phrase, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(member(">i2", "(2, 3)", 12))
	for _, data := range damaged {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		a, err := wrap(t, data).Read("a")
		count := 1
		for _, n := range a.Shape {
			count *= n
		}
		if err == nil && count != len(a.Data) {
			t.Errorf("shape %v with %d values", a.Shape, len(a.Data))
		}
	})
}
