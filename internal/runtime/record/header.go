package record

import (
	"encoding/json"
	"fmt"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/hal/sim/terrain"
)

// Format is the version of the log's layout. It rises when a tick gains fields; every earlier one is still read.
const Format = 2

// library, with the version after it, is how a file names its writer.
const library = "trot "

// The attachments: the header first, then the policies' files, and the end last.
const (
	headerName = "trot.json"
	endName    = "end.json"
)

func fileName(policyIndex int, name string) string {
	return fmt.Sprintf("policies/%d/%s", policyIndex, name)
}

// Header is all that is known before the first tick.
type Header struct {
	Format   int       `json:"format"`
	Numerics int       `json:"numerics"`
	Version  string    `json:"version"`
	Platform string    `json:"platform"`
	Started  time.Time `json:"started"`
	// Simulated reports that the recording process simulated the robot, and VirtualTime that it did so off the clock.
	Simulated   bool `json:"simulated"`
	VirtualTime bool `json:"virtual_time"`
	// Terrain is the simulated ground, unless that is flat or a scene's. Each tick then has a Place.
	Terrain *Terrain `json:"terrain,omitempty"`
	// HasTruth reports that each tick has the simulator's Truth.
	HasTruth bool `json:"has_truth,omitempty"`
	// NoPolicy reports a run of `trot jog`, whose only policy is a stand-in that never walks.
	NoPolicy bool `json:"no_policy,omitempty"`
	// OmitsIdle reports that only the end of each idle stretch was recorded.
	OmitsIdle bool `json:"omits_idle,omitempty"`
	// PrunableAs is the file name under which a later run may delete the log to meet its budget.
	PrunableAs string `json:"prunable_as,omitempty"`

	Period   time.Duration   `json:"period_ns"`
	Robot    hal.Description `json:"robot"`
	Limits   control.Limits  `json:"limits"`
	Policies []Policy        `json:"policies"`
	// Extras and Externals name the entries of an Input's fields.
	Extras    []string          `json:"extras,omitempty"`
	Externals []policy.External `json:"externals,omitempty"`
}

// Terrain is all that it takes to make a ground again.
type Terrain struct {
	terrain.Spec
	Seed uint64 `json:"seed"`
}

// Policy is a policy's configuration, and the names of its files.
type Policy struct {
	Spec  policy.Spec `json:"spec"`
	Files []string    `json:"files"`
}

// End is how a log that was closed ends.
type End struct {
	// Ticks counts those that the run had had by then, recorded or not.
	Ticks int64 `json:"ticks"`
	// Stopped is why recording ended before the run did.
	Stopped string `json:"stopped,omitempty"`
	// Summary is what `trot run --json` printed.
	Summary json.RawMessage `json:"summary,omitempty"`
}

func newHeader(s *Subject) Header {
	cfg, c := &s.Config, s.Controller
	h := Header{
		Format:   Format,
		Numerics: fmath.Version,
		Version:  "unknown",
		Platform: runtime.GOOS + "/" + runtime.GOARCH,
		Started:  time.Now(),

		Simulated:   s.Simulated,
		VirtualTime: s.VirtualTime,
		Terrain:     s.Terrain,
		HasTruth:    s.Truth != nil,
		NoPolicy:    s.NoPolicy,

		Period:    c.Period(),
		Robot:     cfg.Robot,
		Limits:    cfg.Limits,
		Extras:    c.Extras(),
		Externals: c.Externals(),
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		h.Version = info.Main.Version
	}
	for _, p := range cfg.Policies {
		_, files := p.Files()
		h.Policies = append(h.Policies, Policy{Spec: p.Spec(), Files: files})
	}
	return h
}
