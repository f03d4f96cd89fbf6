package policy_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

// turned is the quaternion of a body that has turned by yaw, then pitched, then rolled.
func turned(roll, pitch, yaw float64) [4]float32 {
	sr, cr := math.Sincos(roll / 2)
	sp, cp := math.Sincos(pitch / 2)
	sy, cy := math.Sincos(yaw / 2)
	return [4]float32{
		float32(cr*cp*cy + sr*sp*sy), float32(sr*cp*cy - cr*sp*sy),
		float32(cr*sp*cy + sr*cp*sy), float32(cr*cp*sy - sr*sp*cy),
	}
}

func TestEulerAngles(t *testing.T) {
	pipe, r := start(t, "{terms: [{term: euler_angles}, {term: euler_angles, angles: [roll, pitch]}]}", "scale: 1")
	random := rand.New(rand.NewPCG(1, 2))
	within := func(limit float64) float64 { return limit * (2*random.Float64() - 1) }
	for range 200 {
		roll, pitch, yaw := within(3.1), within(1.4), within(3.1)
		r.Quaternion = turned(roll, pitch, yaw)
		near(t, "angles", tick(pipe, r), float32(roll), float32(pitch), float32(yaw), float32(roll), float32(pitch))
	}
	r.Quaternion = [4]float32{0.7072, 0, 0.7072, 0} // a little over unit length
	if pitch := tick(pipe, r)[1]; !(math.Abs(float64(pitch)-math.Pi/2) < 1e-3) {
		t.Errorf("nose straight down, the pitch is %g", pitch)
	}
}

func TestSawtooth(t *testing.T) {
	const term = "{term: sawtooth, frequency_hz: 1.4, phases: [0, 0.5], start_tick: 1, rest_below: 0.01, rest: -1}"
	pipe, r := start(t, "{terms: ["+term+"]}", "scale: 1")
	near(t, "at rest", tick(pipe, r), -1, -1)
	r.Commands[0] = 0.01
	// A cycle ends on a whole tick every 2.5 s.
	for k := 2; k < 1000; k++ {
		near(t, fmt.Sprint("tick ", k), tick(pipe, r), float32(28*k%1000)/1000, float32((28*k+500)%1000)/1000)
	}
	pipe.Reset()
	pipe.Skip(50 * 86400)
	near(t, "after a day", tick(pipe, r), 0.028, 0.528)
}

func TestHistoryFromAGivenFrame(t *testing.T) {
	const terms = "terms: [{term: joint_velocity, joints: [a]}, {term: joint_velocity, scale: 2, fill: [7, -1]}]"
	for fill, past := range map[string]float32{"zeros": 0, "first": 1} {
		pipe, r := start(t, "{"+terms+", history: {frames: 3, order: newest_first, fill: "+fill+"}}", "scale: 1")
		for range 2 {
			near(t, fill, tick(pipe, r, 1, 2), 1, 2, 4, past, 7, -1, past, 7, -1)
			near(t, fill, tick(pipe, r, 3, 4), 3, 6, 8, 1, 2, 4, past, 7, -1)
			near(t, fill, tick(pipe, r, 5, 6), 5, 10, 12, 3, 6, 8, 1, 2, 4)
			pipe.Reset()
		}
	}
}

func TestDepthImage(t *testing.T) {
	pipe, r := start(t, "{terms: [{term: depth_image, width: 2, height: 2, missing_m: 3, clip: [0, 2], scale: 0.5}]}",
		"scale: 1")
	copy(r.External[0], []float32{1, 0, 9, 0.25})
	near(t, "a pixel of 0 is missing", tick(pipe, r), 0.5, 1.5, 2, 0.125)
}

func TestMistakesInTerms(t *testing.T) {
	for term, want := range map[string]string{
		"euler_angles, angles: [rol]":                                `did you mean "roll"`,
		"sawtooth, phases: [0]":                                      "frequency_hz",
		"sawtooth, frequency_hz: 1, phases: []":                      "no values",
		"sawtooth, frequency_hz: 0, phases: [0]":                     "frequency_hz",
		"height_scan, x_m: [0], y_m: [0], height_m: 0":               "fastest",
		"height_scan, x_m: [], y_m: [0], fastest: x, height_m: 0":    "no values",
		"height_scan, x_m: [800], y_m: [0], fastest: x, height_m: 0": "within 100 m",
		"depth_image, width: 640, height: 480, missing_m: 3":         "at most 65536 pixels",
		"depth_image, width: 2, height: 1, missing_m: 3}, {term: depth_image, width: 1, height: 2, " +
			"missing_m: 3": "another shape",
		"gravity, fill: [0, -1]": "3",
	} {
		_, err := load(head + "observations: {obs: {terms: [{term: " + term + "}]}}\n" +
			"networks: [{name: net, file: copy2.onnx, inputs: {x: obs}}]\naction: {from: net.y, scale: 1}")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", term, err, want)
		}
	}
}
