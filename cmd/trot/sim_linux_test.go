package main

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestSimServesAFolderOfLinks(t *testing.T) {
	t.Parallel()
	link := filepath.Join(t.TempDir(), "robot")
	robot := startTrot(t, nil, "sim", "--robot", "go2", "--as", "motors", "--link", link, "--json")
	robot.await(t, "(bus0, bus1, bus2, bus3, imu)")
	trot("sim", "--robot", "go2", "--as", "motors", "--link", link).expect(t, exitUsage, "is not a stale link")
	if links, err := os.ReadDir(link); err != nil || len(links) != 5 {
		t.Errorf("the links are %v: %v", links, err)
	}
	_ = robot.Process.Signal(syscall.SIGINT)
	var got simResult
	robot.finish(t).expect(t, exitOK, `"watchdog_trips": 0`, `"fell": false`).decode(t, &got)
	if _, err := os.Lstat(link); err == nil || got.Motors != "limp" {
		t.Errorf("%+v, and the folder gives %v", got, err)
	}
}

func TestSimOverwritesNothing(t *testing.T) {
	file := filepath.Join(t.TempDir(), "notes")
	if err := os.WriteFile(file, []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	trot("sim", "--robot", "demo", "--link", file).expect(t, exitUsage, "exists")
	trot("sim", "--robot", "demo", "--as", "motors", "--link", file).expect(t, exitUsage, "need a folder")
	if text, _ := os.ReadFile(file); string(text) != "mine" {
		t.Errorf("the file now holds %q", text)
	}
}
