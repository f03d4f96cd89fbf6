package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/runtime/bringup/jog"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/operator/keyboard"
	"github.com/trotrt/trot/internal/runtime/session"
	"github.com/trotrt/trot/internal/safetext"
)

func init() { register[jogCmd]("jog", "Move one joint slowly, or stand and sit, with no policy.") }

type jogCmd struct {
	Robot string `required:"" placeholder:"R" help:"A preset's name, a robot.yaml, or a URDF (for --sim)."`
	linkFlags
	Sim bool `xor:"where" help:"Jog a simulated robot on a box. With no terminal or gamepad, implies --auto."`

	Joint    string `placeholder:"NAME" help:"The joint to begin with."`
	Auto     bool   `help:"Move each joint a little and back, then stand and sit. With --joint, move only that one."`
	HandBack bool   `help:"Start a factory robot's own controller again at the end. The robot then stands up."`
	Priority int    `default:"80" help:"Real-time priority, 1 to 99. With 0: no real-time tuning at all."`
	logFlags
	gamepadFlags
}

type jogResult struct {
	runResult
	// Moves and Stood are those of --auto.
	Moves []jog.Move `json:"moves"`
	Stood bool       `json:"stood"`
}

func (c *jogCmd) Validate() error { return checkPriority(c.Priority) }

func (c *jogCmd) Run(con *console) error {
	robot, err := loadRobotOn(con, c.Robot, c.Network)
	if err != nil {
		return err
	}
	first, err := c.firstJoint(robot)
	if err != nil {
		return err
	}
	if !c.Auto && !isTerminal(con.stdin) && c.Gamepad == "" {
		if !c.Sim {
			return errors.New("there is no terminal to take keys from; use one, or give --gamepad or --auto")
		}
		c.Auto = true
	}
	if c.HandBack && (c.Sim || !robot.Hardware.IsFactory()) {
		return errors.New("--hand-back is for a factory robot on a network")
	}

	connect := c.connect(c.HandBack)
	if c.Sim {
		noteFlaws(con, robot)
		connect = jog.OnBox(sim.Options{Seed: 1})
	}
	plan, err := jog.Plan(robot, connect)
	if err != nil {
		return err
	}
	con.queueOutput()
	drive := driveFlags{Priority: c.Priority, simulated: c.Sim}
	s, err := drive.open(con, plan)
	if err != nil {
		return err
	}
	defer s.Close()
	operator := jog.Attach(s, con.note)
	operator.Choose(first)
	return c.jog(con, s, operator)
}

func (c *jogCmd) firstJoint(robot *config.Robot) (int, error) {
	if c.Joint == "" {
		return slices.IndexFunc(robot.Joints, func(j hal.Joint) bool { return !j.Unbounded }), nil
	}
	joint, err := findJoint(robot, c.Joint)
	if err == nil && robot.Joints[joint].Unbounded {
		err = safetext.Errorf("%s is a wheel, which stays braked in a jog", c.Joint)
	}
	return joint, err
}

// findJoint gives the index of the joint that a --joint flag names.
func findJoint(robot *config.Robot, name string) (int, error) {
	names := robot.JointNames()
	if joint := slices.Index(names, name); joint >= 0 {
		return joint, nil
	}
	return 0, fmt.Errorf("robot %s has no joint %q; did you mean %q?",
		robot.Source, name, safetext.Nearest(name, names))
}

// jog hands the open session to the keys, the gamepad or the automatic tour, and runs it to its end.
func (c *jogCmd) jog(con *console, s *session.Session, operator *jog.Operator) error {
	var tour *jog.Tour
	if c.Auto {
		tour = operator.Tour(c.Joint == "")
	} else {
		con.note(operator.Describe())
	}
	var keys *keyboard.Listener
	if !c.Sim || !c.Auto {
		mapping := keysFor(con, s)
		operator.Keys(mapping)
		keys = keyboard.NewListener(con.stdin, mapping)
	}
	if c.Gamepad != "" {
		if err := s.FollowGamepadWith(string(c.Gamepad), operator.Gamepad()); err != nil {
			return err
		}
	}
	if c.Sim && !c.Auto {
		s.Loop.Observers = append(s.Loop.Observers, &wallPacer{period: s.Period()})
	}

	result := jogResult{runResult: runResult{allowClearedStops: true}, Moves: []jog.Move{}}
	if err := c.record(con, s, &result.runResult); err != nil {
		return err
	}
	stopSignals := onSignals(con, sessionSignals(con, s, keys))
	defer stopSignals()
	var status statusFunc
	if keys != nil {
		names := s.Robot.JointNames()
		for i := range names {
			names[i] = safetext.Line(names[i])
		}
		status = func(line []byte) []byte { return appendJogStatus(line, s, names, operator.Joint(), keys.Heard()) }
	}
	if err := runToEnd(con, s, keys, status, &result.runResult); err != nil {
		return err
	}

	if tour != nil {
		result.Moves = tour.Moves
		result.Stood = tour.Stood
		if err := tour.Err(); err != nil {
			result.Error = cmp.Or(result.Error, err.Error())
		}
	}
	return result.print(con)
}

// wallPacer keeps a simulation from running faster than a person can follow.
type wallPacer struct{ period, next time.Duration }

func (p *wallPacer) Observe(*loop.Tick) {
	var wall clock.Real
	p.next = max(p.next+p.period, wall.Now())
	wall.SleepUntil(p.next)
}

// appendJogStatus writes the status line of a jog. It does not allocate, for the collector is off.
func appendJogStatus(line []byte, s *session.Session, names []string, joint int, keysHeard bool) []byte {
	status := s.Status()
	line = strconv.AppendFloat(line, status.Time.Seconds(), 'f', 1, 64)
	line = append(line, " s  "...)
	line = append(line, status.Mode.String()...)
	if !keysHeard {
		line = append(line, "  KEYS NOT HEARD"...)
	}
	line = append(line, "  "...)
	line = append(line, names[joint]...)
	line = appendSigned(line, status.State.Position[joint:joint+1])
	line = append(line, " rad  target"...)
	line = appendSigned(line, status.Command.Position[joint:joint+1])
	if status.State.Has&hal.HasTorque != 0 {
		line = append(line, "  torque"...)
		line = appendSigned(line, status.State.Torque[joint:joint+1])
	}
	return line
}

func (r *jogResult) print(con *console) error {
	con.printf("\n")
	for _, m := range r.Moves {
		const degree = math.Pi / 180
		const blockedShare = 0.5 // friction and weight keep a free joint a little short, but not by half
		remark := ""
		if m.Moved/m.Asked < blockedShare {
			remark = "; is it blocked?"
		}
		con.printf("%-17s moved %+.1f° of %+.1f°%s\n", safetext.Line(m.Joint), m.Moved/degree, m.Asked/degree, remark)
	}
	con.printf("ticks             %d (%d missed, %d link errors)\n", r.Ticks, r.MissedTicks, r.LinkErrors)
	con.printf("result            %s\n", r.verdict())
	r.printLog(con)
	return con.conclude(r, !r.failed())
}
