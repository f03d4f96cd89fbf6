package importer

import (
	"errors"
	"testing"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/importer/guess"
	"github.com/trotrt/trot/internal/testenv"
)

// The folder has a golden file too, which each trial run reads.
func TestGuessTakesWhatTheMetadataStates(t *testing.T) {
	r, err := Import(Options{
		Sources: []string{testenv.Shared(t, "policies", "anymalc-mjlab")}, Dir: t.TempDir(), Guess: true,
		Robot: must.Get(config.LoadRobot(testenv.Shared(t, "robots", "anymalc", "anymalc.urdf"))),
	})
	if err != nil {
		t.Fatal(err)
	}
	s := r.Policy.Spec()
	guesses := where(s.Doubts, func(d policy.Doubt) bool { return d.Guessed != "" })
	if r.Guess != nil || s.RateHz != 50 || len(guesses) != 1 || guesses[0].Guessed != "rate_hz" {
		t.Errorf("want only the rate guessed, with no search; got %g Hz, %v and %+v", s.RateHz, guesses, r.Guess)
	}
}

// `--kp=` gives a list that is empty, but not nil.
func TestEmptyGainsAreNotGiven(t *testing.T) {
	r := mjlabRun(7, "action_scale", "0.4,0.2,0.4,0.2").must(t, Options{RateHz: 50, Kp: f32{}, Kd: f32{}})
	r.warned(t, "order of the actuators")

	_, err := files{"untrained.onnx": onnx(45, 12)}.try(t, Options{
		Robot: must.Get(config.LoadRobot("go2")), Guess: true, GuessTime: time.Second / 2, Kp: f32{}, Kd: f32{},
	})
	if !errors.Is(err, guess.ErrNothingWalks) {
		t.Errorf("got %v, want a search that finds nothing", err)
	}
}
