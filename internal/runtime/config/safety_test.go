package config

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
)

func TestEveryLimitCanBeSetAndIsChecked(t *testing.T) {
	load := func(key string, value float64) (*Robot, error) {
		text := fmt.Sprintf("format: 1\nbase: demo\nsafety:\n  %s: %g\n", key, value)
		if key == "battery_limit_v" {
			text += "  battery_warn_v: 20\n"
		}
		return LoadRobot(robotFolder(t, text))
	}
	// number is a field in the units of robot.yaml.
	number := func(limits control.Limits, field reflect.StructField) float64 {
		v := reflect.ValueOf(limits).FieldByIndex(field.Index)
		if d, ok := v.Interface().(time.Duration); ok {
			return d.Seconds()
		}
		return v.Convert(reflect.TypeFor[float64]()).Float()
	}
	for field := range reflect.TypeFor[control.Limits]().Fields() {
		key := strings.Replace(field.Tag.Get("json"), "_ns", "_s", 1)
		if key == "edition" {
			if _, err := load(key, 0); err == nil {
				t.Error("a robot.yaml can go back to the rules of an earlier release")
			}
			continue
		}
		want := cmp.Or(0.9*number(control.DefaultLimits(), field), 10)
		robot, err := load(key, want)
		if err != nil {
			t.Errorf("%s: %v", key, err)
		} else if got := number(robot.Limits, field); math.Abs(got/want-1) > 1e-6 {
			t.Errorf("%s is %g, want %g", key, got, want)
		}
		if _, err := load(key, 2e6); err == nil || !strings.Contains(err.Error(), key) {
			t.Errorf("a huge %s: %v", key, err)
		}
	}
}
