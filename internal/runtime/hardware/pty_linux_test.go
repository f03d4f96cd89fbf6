package hardware_test

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/internal/runtime/emulate"
	"github.com/trotrt/trot/internal/runtime/hardware"
)

// A busy machine can make a motor seem silent, so this arms again for as long as it takes.
func TestEachDriverMovesAJointOverRealPtys(t *testing.T) {
	for _, name := range []string{"m8010", "dynamixel", "feetech", "mit-can", "robstride", "moteus"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			robot := configtest.Example(t, name)
			world := must.Get(sim.New(&robot.Description))
			server := must.Get(must.Get(emulate.New(robot, world)).Listen(""))
			ctx, stop := context.WithCancel(t.Context())
			done := make(chan error)
			go func() { done <- server.Serve(ctx, world, nil) }()
			defer func() {
				stop()
				if err := <-done; err != nil || server.Close() != nil {
					t.Error(err)
				}
				if _, err := os.Lstat(server.Path); err == nil {
					t.Errorf("%s is left behind", server.Path)
				}
			}()

			device, err := hardware.Open(robot, hardware.Options{Port: server.Path, Period: period})
			if err != nil {
				t.Fatal(err)
			}
			defer device.Close()
			var s hal.State
			var c hal.Command
			for i, j := range robot.Joints {
				c.Position[i], c.Kp[i], c.Kd[i] = j.Rest, j.StandKp, j.StandKd
			}
			c.Position[2] += 0.2
			for end := time.Now().Add(time.Minute); !s.Armed || s.Position[2] < c.Position[2]-0.1; time.Sleep(period) {
				if err := device.Read(&s); err != nil || time.Now().After(end) {
					t.Fatalf("%v in state %+v", err, s)
				}
				if c.Drive == hal.Active && !s.Armed {
					c.Drive = hal.Limp
				} else {
					c.Drive = hal.Active
				}
				if err := device.Write(&c); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}
