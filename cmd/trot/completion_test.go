package main

import (
	"strings"
	"testing"
)

func TestCompletion(t *testing.T) {
	choices := func(line string) string {
		var got struct{ Choices []completion }
		args := append([]string{"--json", "completion", "bash", "--"}, strings.Split(line, " ")...)
		trot(args...).expect(t, exitOK).decode(t, &got)
		var words []string
		for _, c := range got.Choices {
			words = append(words, c.Word)
		}
		return strings.Join(words, " ")
	}
	for line, want := range map[string]string{
		"vers":                              "version",
		"--json vers":                       "version",
		"run x --rob":                       "--robot",
		"run --robot = x --js":              "--json",
		"completion ":                       "bash zsh fish",
		"run --command 1,0,0 --sim --no-so": "--no-socket",
		"run ":                              "",
		"run --robot ":                      "",
		"run --log vers":                    "",
		"nonsense --rob":                    "",
	} {
		if got := choices(line); got != want {
			t.Errorf("%q completes to %q, want %q", line, got, want)
		}
	}
	if got := strings.Fields(choices("")); len(got) != len(subcommands) {
		t.Errorf("the subcommands are %q", got)
	}
	for _, shell := range []string{"bash", "zsh", "fish"} {
		trot("completion", shell).expect(t, exitOK, "trot completion "+shell+" --")
	}
}
