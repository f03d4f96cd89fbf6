package backend_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/internal/yamlfile"
)

// TestEveryIMU has it on a UART.
func TestBNO085OnI2C(t *testing.T) {
	text := example(t, func(h *yamlfile.Node) bool { return h.Get("buses").Present() })
	own := regexp.MustCompile(`imu: \{.*\}`).FindString(text)
	robot := configtest.Robot(t, strings.Replace(text, own, "imu: {type: bno085, address: 0x4B}", 1))
	checkComplete(t, robot)
	checkContract(t, robot)
	checkDoctor(t, robot)
}
