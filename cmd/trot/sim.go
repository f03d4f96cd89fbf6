//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/emulate"
	"github.com/trotrt/trot/internal/runtime/operator/socket"
	"github.com/trotrt/trot/internal/runtime/realtime"
	"github.com/trotrt/trot/internal/safetext"
	"github.com/trotrt/trot/internal/spawn"
)

func init() { register[simCmd]("sim", "Serve a simulated robot on a pty or a network, in real time.") }

type simCmd struct {
	Robot   string `required:"" placeholder:"R" help:"A preset, a robot.yaml or a URDF."`
	Link    string `xor:"where" placeholder:"PATH" help:"${sim_link}"`
	Network string `xor:"where" placeholder:"IFACE" help:"Serve a factory robot on this network interface, such as lo."`
	As      string `enum:"robot,motors" default:"robot" help:"${sim_as}"`
	ScanTo  string `placeholder:"SOCKET" help:"${sim_scan_to}"`
	OnBox   bool   `help:"Prop the body up, so that the legs hang free for trot jog."`
	worldFlags
}

type simResult struct {
	WatchdogTrips int         `json:"watchdog_trips"`
	DampedAfter   *float64    `json:"damped_after_ms"`
	Safe          bool        `json:"safe_state"`
	Motors        string      `json:"motors"`
	Position      [3]float64  `json:"position_m"`
	Sim           sim.Summary `json:"sim"`
}

func (c *simCmd) Validate() error {
	if c.Link == "" && c.Network == "" {
		return errors.New("missing flags: --link=PATH, or --network=IFACE for a factory robot")
	}
	if c.OnBox && (c.Scene != "" || c.hasTerrain()) {
		return errors.New("--on-box is for the built-in flat floor; leave --scene and --terrain out")
	}
	return c.check()
}

func (c *simCmd) Run(con *console) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	robot, err := loadRobotOn(con, c.Robot, c.Network)
	if err != nil {
		return err
	}
	if robot.Hardware.IsFactory() && c.Network == "" {
		return fmt.Errorf("robot %s is on a network; give --network, such as --network lo, and no --link", robot.Source)
	}

	options := c.options()
	options.Flaws = robot.Flaws
	world, err := options.Open(&robot.Description)
	if err != nil {
		return err
	}
	defer world.Close()
	newRig := emulate.New
	if c.As == "motors" {
		newRig = emulate.NewBehindBridge
	}
	rig, err := newRig(robot, world)
	if err != nil {
		return err
	}
	if c.OnBox {
		world.PutOnBox()
	}
	server, err := rig.Listen(cmp.Or(c.Link, c.Network))
	if err != nil {
		return err
	}
	defer server.Close()

	return c.serve(ctx, con, robot, rig, server, world)
}

// serve runs the world in real time until a signal ends ctx, and prints what became of the robot.
func (c *simCmd) serve(
	ctx context.Context, con *console, robot *config.Robot, rig *emulate.Rig, server *emulate.Server, world *sim.World,
) error {
	var names []string
	for _, l := range rig.Lines {
		names = append(names, l.Name)
	}
	con.notef("ready: robot %s is on %s (%s); Ctrl-C stops it",
		safetext.Line(robot.Name), server.Path, safetext.Line(strings.Join(names, ", ")))
	con.notef("It has emulated %s.", robot.Hardware.Abilities(&robot.Description).Motors)
	noteFlaws(con, robot)

	restorePriority := realtime.ActAsDevice()
	defer restorePriority()
	restoreProcessors := realtime.AddProcessors()
	defer restoreProcessors()

	var result simResult
	scans := c.sendScans(ctx, con)
	err := server.Serve(ctx, world, func() {
		scans.Follow(world)
		if stats := rig.Stats(); stats.WatchdogTrips > result.WatchdogTrips {
			ms := float64(stats.DampedAfter) / float64(time.Millisecond)
			result.WatchdogTrips = stats.WatchdogTrips
			result.DampedAfter = &ms
			con.notef("watchdog tripped: the motors went to their safe state %.1f ms after the last command", ms)
		}
	})
	if err != nil {
		return err
	}

	result.Safe = rig.Safe()
	result.Position = world.Truth().Position
	result.Sim = world.Summary()
	result.Motors = [...]string{hal.Limp: "limp", hal.Damp: "damping", hal.Active: "driven"}[rig.Drive()]
	con.printf("watchdog trips  %d\nmotors          %s\nfell            %t\nended at        x %.2f m, y %.2f m\n",
		result.WatchdogTrips, result.Motors, result.Sim.Fell, result.Position[0], result.Position[1])
	return con.report(result)
}

// sendScans returns a sender that stays idle without --scan-to.
func (c *simCmd) sendScans(ctx context.Context, con *console) *socket.ScanSender {
	sender := &socket.ScanSender{Path: c.ScanTo, Note: func(names []string) {
		con.notef("The run at %s takes the scans %q.", c.ScanTo, names)
	}}
	if c.ScanTo != "" {
		spawn.Go(func() { sender.Run(ctx) })
	}
	return sender
}
