package main

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/testenv"
)

// pages are the manual's, by their path from the top of the checkout.
func pages(t *testing.T) map[string]string {
	t.Helper()
	root, texts := os.DirFS(testenv.Root(t)), map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md", "examples/*/*.md"} {
		names, _ := fs.Glob(root, pattern)
		for _, name := range names {
			text, err := fs.ReadFile(root, name)
			if err != nil {
				t.Fatal(err)
			}
			texts[name] = string(text)
		}
	}
	return texts
}

var shownCommand = regexp.MustCompile(`(?m)^(?:    |\$ )?(?:trot|go run \./cmd/trot) ([a-z][^#&|>\n]*)`)

// shownCommands lists the arguments of each line that starts with trot.
func shownCommands(page string) (commands [][]string) {
	for _, m := range shownCommand.FindAllStringSubmatch(page, -1) {
		if !strings.ContainsAny(m[1], "─") { // a diagram
			commands = append(commands, strings.Fields(m[1]))
		}
	}
	return commands
}

func TestTheManualsCommandsParse(t *testing.T) {
	count := 0
	for name, page := range pages(t) {
		for _, args := range shownCommands(page) {
			count++
			// A file that the reader would have is the one thing that may be missing.
			if _, err := newParser(new(globalFlags)).Parse(args); err != nil && !strings.Contains(err.Error(), "no such file") {
				t.Errorf("%s: trot %s: %v", name, strings.Join(args, " "), err)
			}
		}
	}
	if count < 40 {
		t.Errorf("only %d commands were found", count)
	}
}

func TestTheReadmeLeadsToAReplayedWalk(t *testing.T) {
	standIns := map[string]string{"RUN": testenv.Shared(t, "policies", "go2-isaaclab"), "examples/hil": filepath.Join(testenv.Root(t), "examples", "hil", "walk.yaml")}
	commands := shownCommands(pages(t)["README.md"])
	t.Chdir(t.TempDir())
	for _, args := range commands[1:] { // the demo has its own test
		for i, arg := range args {
			if standIns[arg] != "" {
				args[i] = standIns[arg]
			}
		}
		trot(args...).expect(t, exitOK)
	}
	if _, err := os.Stat("walk.html"); err != nil {
		t.Error(err)
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	all := pages(t)
	link, heading, dropped := regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`), regexp.MustCompile(`(?m)^#+ (.*)`), regexp.MustCompile(`[^\w -]`)
	for name, page := range all {
		if path.Dir(name) == "docs" && !strings.Contains(all["README.md"], "("+name+")") {
			t.Errorf("the README does not list %s", name)
		}
		for _, m := range link.FindAllStringSubmatch(page, -1) {
			target := name
			if m[1] != "" {
				target = path.Join(path.Dir(name), m[1])
			}
			_, err := os.Stat(filepath.Join(testenv.Root(t), target))
			found := m[2] == ""
			for _, h := range heading.FindAllStringSubmatch(all[target], -1) {
				found = found || strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == m[2]
			}
			if err != nil || !found {
				t.Errorf("%s links to %s", name, m[0][1:])
			}
		}
	}
}
