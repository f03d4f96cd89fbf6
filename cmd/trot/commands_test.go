package main

import (
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestHelpGroupsCommandsByTask(t *testing.T) {
	help := trot("--help").expect(t, exitOK).stdout
	_, listing, _ := strings.Cut(help, "--json")

	var shown []string
	titleOf := map[string]string{}
	title := ""
	for _, m := range regexp.MustCompile(`(?m)^(\S.*:)$|^  (\w+)  `).FindAllStringSubmatch(listing, -1) {
		if m[1] != "" {
			title = m[1]
			continue
		}
		shown = append(shown, m[2])
		titleOf[m[2]] = title
	}

	if len(shown) != len(subcommands) {
		t.Errorf("the help lists %q, and there are %d commands", shown, len(subcommands))
	}
	for name := range subcommands {
		if titleOf[name] == "" || titleOf[name] == "Commands:" {
			t.Errorf("%s is under no task:\n%s", name, help)
		}
	}
	if titleOf["import"] != titleOf["check"] || titleOf["import"] == titleOf["run"] {
		t.Errorf("import should be beside check, and apart from run:\n%s", help)
	}
	firstWalk := []string{"import", "check", "jog", "run", "diagnose"}
	byPlace := func(a, b string) int { return slices.Index(shown, a) - slices.Index(shown, b) }
	if !slices.IsSortedFunc(firstWalk, byPlace) {
		t.Errorf("%q should come in that order:\n%s", firstWalk, help)
	}
}

func TestTasksNameOnlyRealCommands(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has every command")
	}
	for _, task := range tasks {
		for _, name := range task.commands {
			if _, found := subcommands[name]; !found {
				t.Errorf("%q lists %s, which is no command", task.title, name)
			}
		}
	}
}
