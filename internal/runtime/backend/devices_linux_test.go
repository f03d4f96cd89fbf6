package backend

import (
	"os"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/hal/estop/gpiotest"
	"github.com/trotrt/trot/internal/hal/imu/icm42688"
	"github.com/trotrt/trot/internal/hal/imu/mpu6050"
	"github.com/trotrt/trot/internal/must"
)

// The keyboard's stop is read from standard input. A library that closes a GPIO chip carelessly can close that too.
func TestStandardInputSurvivesOpeningAPinOrABus(t *testing.T) {
	gpiotest.Run(t, func(board *gpiotest.Board) {
		before := must.Get(os.Stdin.Stat())
		stop, err := openStop(new(opening), "GPIO17")
		if err != nil {
			t.Fatal(err)
		}
		closed := !stop.Pressed()
		board.Lines[17].Press(true)
		if !closed || !stop.Pressed() || stop.Close() != nil {
			t.Error("the stop does not follow its pin")
		}
		for _, imu := range []chipIMU{{model: &mpu6050.Model}, {model: &icm42688.Model}} {
			if _, _, err := imu.openRegisters(); err == nil || !strings.Contains(err.Error(), "this computer has no") {
				t.Error(err)
			}
		}
		if after, err := os.Stdin.Stat(); err != nil || !os.SameFile(before, after) {
			t.Errorf("standard input is no longer what it was: %v", err)
		}
	})
}
