package main

import (
	"path/filepath"
	"testing"
)

// BenchmarkDiagnose times the whole command on walks of the demo robot. It needs 250 MB of temporary space.
func BenchmarkDiagnose(b *testing.B) {
	for _, length := range []string{"10s", "1h"} {
		b.Run(length, func(b *testing.B) {
			log := filepath.Join(b.TempDir(), "walk.mcap")
			trot("run", "demo", "--robot", "demo", "--sim",
				"--command", "0.4,0,0.2", "--duration", length, "--log", log).
				expect(b, exitOK)
			for b.Loop() {
				b.ReportMetric(residentPeak(b, "diagnose", log), "peak-MB")
			}
		})
	}
}
