package torchscript

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/torchscript/archive"
)

func zipOf(t testing.TB, entries map[string]string) []byte {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for name, data := range entries {
		must(io.WriteString(must(w.CreateHeader(&zip.FileHeader{Name: "m/" + name}))(t), data))(t)
	}
	must(0, w.Close())(t)
	return file.Bytes()
}

func pickledText(s string) string { return "X" + string([]byte{byte(len(s)), 0, 0, 0}) + s }

// pickledTensor views the one storage, of 12 ones. Each argument is pickled integers.
func pickledTensor(offset, shape, strides string) string {
	id := "(" + pickledText("storage") + "ctorch\nFloatStorage\n" + pickledText("0") + "tQ"
	return "ctorch._utils\n_rebuild_tensor_v2\n(" + id + offset + "(" + shape + "t(" + strides + "ttR"
}

func pickledModule(w string) string {
	return "c__torch__\nM\n)\x81}(" + pickledText("w") + w + pickledText("n") + "K\x00" + pickledText("l") + "]ub."
}

// stock has the attributes w, of shape [4, 3], n, an integer, and l, an empty list.
var stock = pickledModule(pickledTensor("K\x00", "K\x04K\x03", "K\x03K\x01"))

// handMade is a module whose forward has the given lines, as PyTorch would never write some of them.
func handMade(t testing.TB, data, params, body string) []byte {
	return zipOf(t, map[string]string{
		"data.pkl": data, "data/0": strings.Repeat("\x00\x00\x80\x3f", 12),
		"code/__torch__.py": "class M(Module):\n  def forward(self, x: Tensor" + params + "):\n    " +
			strings.ReplaceAll(body, "\n", "\n    "),
	})
}

var unconvertible = map[string]string{
	`return os.getcwd()`:                                           "uses os.getcwd",
	`return torch.from_file("x")`:                                  "uses torch.from_file",
	`return torch.add(x, x, out=x)`:                                "the argument out",
	"if bool(torch.gt(torch.sum(x), 0)):\n  return x":              "changes from tick to tick",
	"self.n = torch.add(self.n, 1)\nreturn x":                      "keeps state in n",
	"torch.append(self.l, x)\nreturn x":                            "changes a list",
	"self.w = torch.cat([self.w, x])\nreturn x":                    "shape of its state w",
	"torch.zero_(torch.view(torch.t(torch.add(x, self.w)), [-1]))": "reshaped part",
	`ops.prim.RaiseException("no\n\033[2J")`:                       `raises "no\n\x1b[2J"`,
	"return torch.linear(torch.cat([x, x], 1), self.w)":            "takes 3 values and gets 6",
	"return 1":            "returns 0 tensors",
	"while True:\n  pass": "steps of work",
	"for i in range(9223372036854775807):\n  pass":                     "steps of work",
	"return (self).forward(x)":                                         "levels of nesting",
	"a = [0]\nwhile True:\n  a = torch.add(a, a)":                      "steps of work",
	"a = []\ntorch.append(a, a)\nreturn a":                             "levels of nesting",
	"while True:\n  x = torch.neg(x)":                                  "20000 operations",
	"return torch.zeros([65536, 65536, 65536, 65536])":                 "values in a tensor",
	"while True:\n  x = torch.unsqueeze(x, 0)":                         "axes",
	"return torch.zeros([8000, 8000])":                                 "steps of work",
	"a = torch.mul([x], 100)\nreturn a":                                "64 results",
	"return torch.lstm(x, [x, x], [self.w, self.w, self.w], False, 1)": "a projection",
}

func TestWhatCannotBeConvertedIsNamed(t *testing.T) {
	for body, phrase := range unconvertible {
		t.Run(phrase, func(t *testing.T) {
			_, err := convert(handMade(t, stock, "", body), 3)
			refused(t, err, phrase)
		})
	}
	_, err := convert(handMade(t, stock, ", history: Tensor", "return (torch.add(x, history), history)"), 3)
	refused(t, err, "takes x, history", "policy.yaml")
}

func TestDamagedDataIsRefused(t *testing.T) {
	for data, phrase := range map[string]string{
		stock[:40]: "data.pkl: it ends early",
		pickledModule(pickledTensor("K\x01", "K\x04K\x03", "K\x03K\x01")):   "within its storage",
		pickledModule(pickledTensor("K\x00", "K\x02", "J\xff\xff\xff\xff")): "within its storage",
		pickledModule(pickledTensor("K\x00", "K\x02", "")):                  "within its storage",
		pickledModule("]q\x00h\x00a"):                                       "levels of nesting",
		pickledModule("ctorch._utils\n_rebuild_qtensor\n)R"):                "a stored torch._utils._rebuild_qtensor",
		"N.": "None",
	} {
		_, err := convert(handMade(t, data, "", "return torch.linear(x, self.w)"), 0)
		refused(t, err, phrase)
	}
	_, err := convert(handMade(t, stock, "", strings.Repeat("#", maxTextBytes)), 0)
	refused(t, err, "size limit of 4 MiB")
	_, err = convert(zipOf(t, map[string]string{"archive_format": "pt2"}), 0)
	refused(t, err, "torch.export")
}

func TestNoiseThatMissesTheActionIsLeftOut(t *testing.T) {
	body := "y = torch.linear(x, self.w)\nreturn (y, torch.add(y, torch.randn_like(y)))"
	converted := must(convert(handMade(t, stock, "", body), 0))(t)
	if got := ticks(t, converted, []float32{1, 2, 3}); !slices.Equal(got, []float32{6, 6, 6, 6}) {
		t.Errorf("got %v, want four sixes", got)
	}
	if outputs := must(load(converted))(t).Outputs(); len(outputs) != 1 {
		t.Errorf("the outputs are %v, want the action alone", outputs)
	}
}

// converts checks that a file is converted or refused, and not by a panic, and that the engine can say as much.
func converts(t *testing.T, file []byte, width int) {
	converted, err := convert(file, width)
	if err == nil {
		_, err = load(converted)
	}
	if err != nil && strings.ContainsRune(err.Error(), '\x1b') {
		t.Errorf("the file's text reaches the terminal in %q", err)
	}
}

func FuzzForward(f *testing.F) {
	for body, phrase := range unconvertible {
		if !strings.Contains(phrase, "steps") {
			f.Add(stock, "", body)
		}
	}
	f.Add(stock, ", h: Tensor", "h = torch.rnn_tanh_cell(x, h, self.w, self.w)\nreturn (x, h)")
	f.Fuzz(func(t *testing.T, data, params, body string) { converts(t, handMade(t, data, params, body), 3) })
}

// FuzzOperations calls each operation with any arguments, which the fuzzing of text seldom comes to.
func FuzzOperations(f *testing.F) {
	names := slices.Concat(slices.Sorted(maps.Keys(tensorOps)), slices.Sorted(maps.Keys(plainOps)))
	values := []string{
		"x", "self.w", "torch.view(self.w, [2, 2, 3])", "torch.view(x, [1, 1, 3])", "torch.zeros([0, 3])",
		"torch.tensor(1)", "torch.tensor([2, 0])", "torch.gt(x, 0)",
		"0", "1", "2", "-1", "9223372036854775807", "-9223372036854775807", "0.5", "nan", "None", "True", "False",
		`"same"`, "[]", "[0]", "[1]", "[3]", "[1, -1]", "[x, x]", "[None, torch.tensor([1])]", "[self.w, self.w]",
		"(1, 2)", "{1: 2}", "self",
	}
	for i := range names {
		f.Add(uint16(i), []byte{0, byte(i), 9})
	}
	f.Fuzz(func(t *testing.T, op uint16, picks []byte) {
		var args []string
		for _, pick := range picks {
			args = append(args, values[int(pick)%len(values)])
		}
		name := names[int(op)%len(names)] + strings.Repeat("_", int(op>>15))
		converts(t, handMade(t, stock, "", "return torch."+name+"("+strings.Join(args, ", ")+")"), 3)
	})
}

func FuzzFile(f *testing.F) {
	f.Add(handMade(f, stock, "", "return torch.linear(x, self.w)"))
	f.Add(must(os.ReadFile(filepath.Join("testdata", "checkpoint.pth")))(f))
	f.Fuzz(func(t *testing.T, file []byte) {
		converts(t, file, 3)
		a, err := archive.Open(bytes.NewReader(file), int64(len(file)))
		if err == nil && errors.Is(a.Verify(), io.EOF) {
			t.Error("damage is reported as a bare EOF")
		}
	})
}
