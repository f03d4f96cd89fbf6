package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/hal/sim/terrain"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/hil"
	"github.com/trotrt/trot/internal/safetext"
)

// worldFlags choose the simulated world, for every command that has one.
type worldFlags struct {
	Scene   string      `placeholder:"FILE.xml" help:"Simulate this MJCF scene with MuJoCo."`
	Terrain terrainFlag `placeholder:"KIND[:SIZE]" help:"The built-in physics' ground: flat, rough, slope or stairs."`
	Seed    *int        `placeholder:"N" help:"${seed}"`
}

type terrainFlag struct{ spec terrain.Spec }

func (t *terrainFlag) UnmarshalText(text []byte) (err error) {
	t.spec, err = terrain.Parse(string(text))
	return err
}

func (f *worldFlags) check() error {
	switch {
	case f.Seed != nil && (*f.Seed < 0 || *f.Seed > hil.MaxSeed):
		return fmt.Errorf("--seed is %d, expected 0 to %d", *f.Seed, hil.MaxSeed)
	case f.Scene != "" && f.hasTerrain():
		return errors.New("--terrain is for the built-in physics, and a --scene brings its own ground; give only one")
	}
	return nil
}

func (f *worldFlags) hasTerrain() bool { return f.Terrain.spec.Kind != "" }

func (f *worldFlags) options() sim.Options {
	o := sim.Options{Scene: f.Scene, Terrain: f.Terrain.spec, Seed: 1}
	if f.Seed != nil {
		o.Seed = uint64(*f.Seed)
	}
	return o
}

// noteFlaws reminds the user of a section that is easily forgotten, and that no log shows.
func noteFlaws(con *console, robot *config.Robot) {
	if lines := robot.Flaws.Lines(robot.JointNames()); lines != nil {
		con.notef("The simulated robot has flaws: %s.", safetext.Line(strings.Join(lines, "; ")))
	}
}
