package syntax

import (
	"math"
	"reflect"
	"strings"
	"testing"
)

const source = `op_version_set = 1
class M(Module):
  __annotations__["0"] = a.B
  size : Final[int] = -3
  w : Optional[Tensor]
  def forward(self: a.M,
    x: Tensor, eps: float=1e-05) -> Tuple[Tensor, Tensor]:
    a, b, = (self).f(x[0], k={"a\'\n\303\251": [None, -inf]}, )
    if a:
      pass
    else:
      for i in range(2):
        self.y = (b,)
    return ()
`

func TestParse(t *testing.T) {
	f, err := Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	dict := Dict{Literal{"a'\né"}, List{Literal{}, Literal{math.Inf(-1)}}}
	call := Call{Attribute{Name("self"), "f"}, []Expr{Index{Name("x"), Literal{0}}, dict}, []string{"k"}}
	loop := For{Name("i"), Call{Func: Name("range"), Args: []Expr{Literal{2}}}, []Stmt{
		Assign{Attribute{Name("self"), "y"}, Tuple{Name("b")}},
	}}
	want := &Class{"Module", []string{"w"}, map[string]Expr{"size": Literal{-3}}, map[string]*Function{"forward": {
		"forward",
		[]Param{
			{"self", Attribute{Name("a"), "M"}, nil}, {"x", Name("Tensor"), nil}, {"eps", Name("float"), Literal{1e-5}},
		},
		[]Stmt{Assign{Tuple{Name("a"), Name("b")}, call}, If{Name("a"), nil, []Stmt{loop}}, Return{Tuple{}}},
	}}}
	if got := f.Classes["M"]; !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got.Methods["forward"], want.Methods["forward"])
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for statement, phrase := range map[string]string{
		"x = a + b":                       `line 2: found "+"`,
		`x = "open`:                       "does not end",
		"x = 1.2.3":                       "not a number",
		"x = -y":                          "minus",
		"f(a=1, 2)":                       "named argument",
		"x = 1\n  else:":                  "no if",
		strings.Repeat("(", 1000):         "limit of 100",
		strings.Repeat("-", 1000):         "limit of 100",
		"a" + strings.Repeat(".b", 1_000): "limit of 100",
	} {
		if _, err := Parse("def f():\n  " + statement); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%.20q gives %v, want %q", statement, err, phrase)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(source)
	f.Fuzz(func(t *testing.T, source string) {
		if _, err := Parse(source); err != nil && !strings.HasPrefix(err.Error(), "line ") {
			t.Errorf("%v names no line", err)
		}
	})
}
