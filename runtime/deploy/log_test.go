package deploy_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/offline/replay"
	"github.com/trotrt/trot/runtime/deploy"
)

func TestLogReplays(t *testing.T) {
	o := deploy.Options{
		Policies: []*policy.Policy{must.Get(deploy.LoadPolicy("demo"))}, Robot: "demo", Sim: true, Auto: true,
		Duration: time.Second, Log: filepath.Join(t.TempDir(), "run.mcap"),
	}
	must.Get(must.Get(deploy.Open(o)).Run(t.Context()))
	if _, err := deploy.Open(o); err == nil {
		t.Error("a second run took the first one's log")
	}
	if got := (&replay.Batch{Paths: []string{o.Log}}).Run()[0]; got.Err != nil || !got.Match {
		t.Error(got.Err, got.Result)
	}
}
