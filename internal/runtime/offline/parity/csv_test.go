package parity

import (
	"reflect"
	"strings"
	"testing"
)

func TestAsSpreadsheetsSaveIt(t *testing.T) {
	want := map[string][]float32{"t": {0, 0.02}, "q_hip": {-1.5, 1e-5}, "obs_0": {2, 0.25}}
	for _, text := range []string{
		"t,q_hip,obs_0\n0,-1.5,2\n0.02,1e-5,0.25",
		"\ufeffT;Q_Hip;OBS_0\r\n0;-1,5;2\r\n0,02;1,00E-05;0,25\r\n;;\r\n",
		"sep=;\nRun 7, on Tuesday\n\n;obs_0;t;q_hip;note\n0;2;0;−1.5;fine\n\n1;.25;0.02;+1e-5\n",
		"# t\tq_hip\tobs_0\r0\t-1.5\t2\r0.02\t1e-5\t0.25\r",
		"\"t\",\"q_hip\",\"obs_0\",\n\"0\",\"-1,5\",2,\n\"0,02\", \"0,00001\",\"0,25\",\n",
	} {
		got, err := ReadTrace("f.csv", strings.NewReader(text))
		if err != nil || !reflect.DeepEqual(got.columns, want) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestBadTracesAreExplained(t *testing.T) {
	for text, want := range map[string]string{
		"":                                "no header",
		"0,1\n0,2":                        "no header",
		"t,obs_0\n":                       "no rows",
		"t,obs_0,OBS_0\n0,1,1":            `f.csv:1: column "obs_0" appears twice`,
		"t,obs_0\n0,1\n0.02":              "f.csv:3: the row has 1 cells",
		"t,obs_0\n0,1,5":                  "decimal commas",
		"t,obs_0\n0,":                     `column obs_0: found ""`,
		"t,obs_0\n#N/A,1":                 "finite",
		"t,obs_0\n0,nan":                  "finite",
		"t;obs_0\n0.5;1,234":              "decimal mark",
		"t,obs_0\n1,1\n0,1":               "t goes back",
		"t,obs_0,obs_2\n0,1,1":            `no column "obs_1"`,
		"t,q_a,q_b,q_c\n0,1,1,1":          `no column "q_d"`,
		"t,action_0\n0,1":                 "1 action columns",
		"t,gyro_x,gyro_y,gyro_z\n0,1,1,1": "nothing to compare",
	} {
		trace, err := ReadTrace("f.csv", strings.NewReader(text))
		if err == nil {
			_, err = Check(testPolicy("", 1), trace, Tolerance)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzTrace(f *testing.F) {
	f.Add("t;action_0;action_1;action_2;action_3;target_a;target_b;target_c;target_d\n" +
		"0;1;2;3;4;5;6;7;\"8,5\"\n1;1;2;3;4;5;6;7;8\n")
	p := testPolicy("", 1)
	f.Fuzz(func(t *testing.T, text string) {
		if trace, err := ReadTrace("f.csv", strings.NewReader(text)); err == nil {
			r, err := Check(p, trace, Tolerance)
			if err == nil && r.Match != (r.MaxAbsError <= Tolerance) && len(trace.starting("obs_")) == 0 {
				t.Errorf("the verdict and the error disagree: %+v", r)
			}
		}
	})
}

func TestObsColumnsFollowTheInputs(t *testing.T) {
	p := testPolicy("", 1,
		"observations:", "observations:\n  last: {terms: [{term: gravity}]}",
		"      - {term: gravity}\n", "",
		"{obs: obs}", "{obs: [obs, last]}")
	if order := InputOrder(p); order[0] != 3 || !reflect.DeepEqual(order[37:], []int{0, 1, 2}) {
		t.Errorf("got %d", order)
	}
}
