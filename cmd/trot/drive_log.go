package main

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/trotrt/trot/internal/runtime/record"
	"github.com/trotrt/trot/internal/runtime/session"
)

// logFlags say where a run is recorded.
type logFlags struct {
	Log        string `xor:"log" placeholder:"FILE" help:"${log}"`
	LogDir     string `xor:"log" placeholder:"DIR" help:"${log_dir}"`
	NoLog      bool   `xor:"log" help:"Do not record."`
	LogReserve uint32 `default:"100" placeholder:"MB" help:"${log_reserve}"`
	LogBudget  uint32 `placeholder:"MB" help:"Keep logs made with this flag within this size, and omit idle time."`
}

// record attaches the recorder. A place that the user chose must work; the default one only should.
func (f *logFlags) record(con *console, s *session.Session, result *runResult) (err error) {
	const megabyte = 1 << 20
	options := record.Options{
		Path:    f.Log,
		Dir:     f.LogDir,
		Reserve: max(int64(f.LogReserve)*megabyte, 1), // 0 would mean the recorder's default
		Budget:  int64(f.LogBudget) * megabyte,
	}
	chosen := options.Path != "" || options.Dir != ""
	switch {
	case s.Virtual() && !chosen:
		return nil
	case f.NoLog:
		s.WarnUnrecorded(func() string { return "the run has --no-log" })
		return nil
	case options.Budget > 0 && options.Path != "":
		con.warnf("--log-budget does not apply to a file that you name with --log; use --log-dir")
	}

	if !chosen {
		options.Dir, err = record.DefaultDir()
	}
	var recorder *record.Recorder
	if err == nil {
		recorder, err = s.Record(options)
	}
	switch {
	case err == nil:
		result.Log = recorder.Path
		result.recorder = recorder
		con.notef("Recording to %s.", recorder.Path)
	case chosen:
		return err
	default:
		result.LogError = err.Error()
		con.warnf("this run is not recorded: %v\n  choose a place with --log-dir, or pass --no-log", err)
		s.WarnUnrecorded(err.Error)
	}
	return nil
}

// logResult is the log's part of a run's result.
type logResult struct {
	Log string `json:"log,omitempty"`
	// LogError is why some or all of the run is not recorded.
	LogError string `json:"log_error,omitempty"`
	recorder *record.Recorder
}

func (r *logResult) printLog(con *console) {
	if r.recorder == nil {
		return
	}
	con.printf("log               %s\n", r.Log)
	r.LogError = r.recorder.Problem()
	if r.LogError != "" {
		con.printf("                  incomplete: %s\n", r.LogError)
	}
	con.printf("  replay it       trot replay %[1]s\n  view it         trot report %[1]s\n", shellWord(r.Log))
}

var plainWord = regexp.MustCompile(`^[\w./:@%+=,-]+$`)

// shellWord quotes a path so that a hint can be pasted.
func shellWord(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return fmt.Sprintf("'%s'", strings.ReplaceAll(s, "'", `'\''`))
}
