package main

import (
	"cmp"
	"regexp"
	"runtime"
	"runtime/debug"

	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/model"
)

func init() {
	register[versionCmd]("version", "Print the version, the commit, and the inference kernel that this CPU uses.")
}

// `make dist` sets these through the linker.
var version, commit string

type versionCmd struct{}

type versionResult struct {
	Version  string `json:"version"`
	Commit   string `json:"commit"`
	Kernel   string `json:"kernel"`
	Numerics int    `json:"numerics"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func (versionCmd) Run(con *console) error {
	builtVersion, builtCommit := describeBuild(debug.ReadBuildInfo())
	v := versionResult{
		Version:  cmp.Or(version, builtVersion, "unknown"),
		Commit:   cmp.Or(commit, builtCommit, "unknown"),
		Kernel:   model.Kernel(),
		Numerics: fmath.Version,
		Go:       runtime.Version(),
		Platform: runtime.GOOS + "/" + runtime.GOARCH,
	}
	con.printf("trot      %s\ncommit    %s\nkernel    %s\nnumerics  %d\nbuilt     %s %s\n",
		v.Version, v.Commit, v.Kernel, v.Numerics, v.Go, v.Platform)
	return con.report(v)
}

// pseudoVersion matches the time and the commit that end the version of an untagged module.
var pseudoVersion = regexp.MustCompile(`\d{14}-([0-9a-f]{12})$`)

// describeBuild finds the commit of a build from a checkout, or of `go install`, which knows only a version.
func describeBuild(info *debug.BuildInfo, ok bool) (version, commit string) {
	if !ok {
		return "", ""
	}
	version = info.Main.Version
	if m := pseudoVersion.FindStringSubmatch(version); m != nil {
		commit = m[1]
	} else if info.Main.Sum != "" {
		commit = "tag " + version
	}
	dirty := ""
	for _, s := range info.Settings {
		switch {
		case s.Key == "vcs.revision":
			commit = s.Value
		case s.Key == "vcs.modified" && s.Value == "true":
			dirty = "-dirty"
		}
	}
	return version, commit + dirty
}
