package hil

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/trotrt/trot/internal/hal/bridge/hostfw"
	"github.com/trotrt/trot/internal/runtime/backend"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/emulate"
	"github.com/trotrt/trot/internal/spawn"
)

// startFirmware runs the firmware's host port between the host and emulated motors.
func (s *testbed) startFirmware(robot *config.Robot, program string) (err error) {
	p := s.plant
	if p.rig, err = emulate.NewBehindBridge(robot, p); err != nil {
		return err
	}
	server, err := p.rig.Listen("")
	if err != nil {
		return err
	}
	c := hostfw.Config{Binary: program}
	for _, l := range p.rig.Lines {
		path := filepath.Join(server.Path, l.Name)
		if l.Name == backend.IMULine {
			c.IMU = path
		} else {
			c.Buses = append(c.Buses, path)
		}
	}
	firmware, err := hostfw.Start(c)
	if err != nil {
		return errors.Join(err, server.Close())
	}
	p.setStop = firmware.SetStop

	ctx, cancel := context.WithCancel(context.Background())
	var failed error
	done := spawn.Go(func() { failed = server.Serve(ctx, p.world, p.step) })
	s.tearDown = func() error {
		// The motors stop first: the damping that the firmware sends as it exits must not count.
		cancel()
		<-done
		return errors.Join(failed, firmware.Close(), server.Close(), p.world.Close())
	}
	s.connect(robot, firmware.Port, 0)
	return nil
}
