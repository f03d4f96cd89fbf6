package promise

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/offline/replay"
	"github.com/trotrt/trot/internal/runtime/record"
)

// seals has the SHA-256 of each release's SHA256SUMS. A line is added at a release, and none is ever changed.
var seals = map[string]string{
	"7221352": "dc55ede5d5bf5df308af60f3501a7f7c26c0ec60a2aadb1633a63cb8210133ac",
}

func eachRelease(t *testing.T, test func(t *testing.T, dir string)) {
	for _, dir := range Releases(t) {
		t.Run(filepath.Base(dir), func(t *testing.T) { test(t, dir) })
	}
}

func TestNoReleasedFileHasChanged(t *testing.T) {
	if len(Releases(t)) != len(seals) {
		t.Errorf("there are %d releases and %d seals", len(Releases(t)), len(seals))
	}
	eachRelease(t, func(t *testing.T, dir string) {
		files := os.DirFS(dir)
		sums := must.Get(fs.ReadFile(files, "SHA256SUMS"))
		if got := fmt.Sprintf("%x", sha256.Sum256(sums)); got != seals[filepath.Base(dir)] {
			t.Errorf("SHA256SUMS has the checksum %s, which is not its seal; restore it from git", got)
		}
		var found []string
		err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && name != "SHA256SUMS" {
				found = append(found, fmt.Sprintf("%x  %s", sha256.Sum256(must.Get(fs.ReadFile(files, name))), name))
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.SplitSeq(strings.TrimSpace(string(sums)), "\n") {
			if !slices.Contains(found, line) {
				name := strings.Fields(line)[1]
				t.Errorf("%s was changed or removed; restore it from git, and mend the code instead", name)
			}
		}
	})
}

func openLog(dir string) *record.Log {
	packed := must.Get(os.ReadFile(filepath.Join(dir, "log.mcap.gz")))
	file := must.Get(io.ReadAll(must.Get(gzip.NewReader(bytes.NewReader(packed)))))
	return must.Get(record.Read(bytes.NewReader(file), int64(len(file))))
}

// The log was recorded with this policy and robot, so it knows what the release took their files to mean.
func TestThePolicyAndRobotMeanWhatTheyDid(t *testing.T) {
	eachRelease(t, func(t *testing.T, dir string) {
		policy := must.Get(config.LoadPolicy(filepath.Join(dir, "policy")))
		result := must.Get(replay.Run(openLog(dir), replay.Options{Policy: policy}))
		if !result.Match || result.PolicyTicks == 0 || result.MaxAbsError != 0 {
			t.Errorf("the policy acts otherwise: %s %v", result.Verdict(), result.Causes)
		}
		robot := must.Get(config.LoadRobot(filepath.Join(dir, "robot", "robot.yaml")))
		logged := openLog(dir).Robot
		if !slices.Equal(robot.Joints, logged.Joints) || len(robot.Bodies) != len(logged.Bodies) {
			t.Errorf("the robot has %d bodies and the joints\n%+v\nwant %d and\n%+v",
				len(robot.Bodies), robot.Joints, len(logged.Bodies), logged.Joints)
		}
	})
}

func TestTheCalibrationOf7221352(t *testing.T) {
	hardware := must.Get(config.LoadRobot("testdata/7221352/calibrated.yaml")).Hardware
	var got []string
	for _, joint := range []int{0, 3, 11} {
		m := hardware.Motors[joint]
		got = append(got, fmt.Sprintln(hardware.Address(m), m.Reversed, m.Gear, m.Zero))
	}
	got = append(got, fmt.Sprintf("%.3f", hardware.Mounting))
	want := []string{
		"bus rl, id 0 false 6.33 0.2543\n",
		"bus fl, id 0 true 6.33 0.5509\n",
		"bus fr, id 2 false 6.33 0.5421\n",
		"[0.707 0.000 0.000 -0.707]",
	}
	if !slices.Equal(got, want) {
		t.Errorf("three motors and the IMU's mounting are %q, want %q", got, want)
	}
}

func TestTheLogReplaysToAMatch(t *testing.T) {
	eachRelease(t, func(t *testing.T, dir string) {
		seen := map[control.Mode]bool{}
		log := openLog(dir)
		result := must.Get(replay.Run(log, replay.Options{Observe: func(t *record.Tick) { seen[t.Out.Mode] = true }}))
		if !result.Match || result.Cut || log.Lost > 0 {
			t.Errorf("%s %v %v", result.Verdict(), result.Causes, result.Notes)
		}
		if !seen[control.ModeStandingUp] || !seen[control.ModePolicy] || !seen[control.ModeDamping] {
			t.Errorf("the log should stand up, walk and have a fault; its modes are %v", seen)
		}
	})
}

func TestTheLogReplaysFromEachSnapshot(t *testing.T) {
	eachRelease(t, func(t *testing.T, dir string) {
		var snapshots, starts []int64
		_ = openLog(dir).Each(func(t *record.Tick) error {
			if t.Snapshot != nil && t.Index > 0 {
				snapshots = append(snapshots, t.Index)
			}
			if t.Out.Inferred {
				starts = snapshots // a replay in which no policy runs is never a match
			}
			return nil
		})
		if len(starts) < 2 {
			t.Fatalf("the log has snapshots only at ticks %v", starts)
		}
		for _, start := range starts {
			log := openLog(dir)
			_ = log.Each(func(t *record.Tick) error {
				if t.Index == start-1 {
					return errors.New("far enough")
				}
				return nil
			})
			// Any tolerance makes a replay take its state from the snapshots. This one admits no difference.
			result := must.Get(replay.Run(log, replay.Options{Tolerance: new(math.SmallestNonzeroFloat64)}))
			if !result.Match {
				t.Errorf("from tick %d: %s %v", start, result.Verdict(), result.Causes)
			}
		}
	})
}
