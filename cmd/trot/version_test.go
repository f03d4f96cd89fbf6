package main

import (
	"runtime/debug"
	"testing"

	"github.com/trotrt/trot/model"
)

func TestVersion(t *testing.T) {
	trot("version").expect(t, exitOK, "kernel    "+model.Kernel(), "numerics")
	checkout := []debug.BuildSetting{{Key: "vcs.revision", Value: "abc"}, {Key: "vcs.modified", Value: "true"}}
	for want, info := range map[string]debug.BuildInfo{
		"0123456789ab": {Main: debug.Module{Version: "v1.2.4-0.20260102030405-0123456789ab", Sum: "h1:"}},
		"tag v1.2.3":   {Main: debug.Module{Version: "v1.2.3", Sum: "h1:"}},
		"abc-dirty":    {Main: debug.Module{Version: "(devel)"}, Settings: checkout},
		"":             {Main: debug.Module{Version: "(devel)"}},
	} {
		if _, got := describeBuild(&info, true); got != want {
			t.Errorf("the commit of %s is %q, want %q", info.Main.Version, got, want)
		}
	}
}
