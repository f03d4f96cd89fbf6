package main

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/testenv"
)

// pages are the manual's, by their path from the top of the checkout.
func pages(t *testing.T) map[string]string {
	t.Helper()
	root := os.DirFS(testenv.Root(t))
	texts := map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/guides/*.md", "examples/*/*.md"} {
		for _, name := range must.Get(fs.Glob(root, pattern)) {
			texts[name] = string(must.Get(fs.ReadFile(root, name)))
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
			_, err := newParser(new(globalFlags)).Parse(args)
			// A file that the reader would have is the one thing that may be missing.
			if err != nil && !strings.Contains(err.Error(), "no such file") {
				t.Errorf("%s: trot %s: %v", name, strings.Join(args, " "), err)
			}
		}
	}
	if count < 40 {
		t.Errorf("only %d commands were found", count)
	}
}

var (
	codeBlock   = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\w -]`)
)

// hasAnchor reports whether GitHub gives one of the page's headings that anchor. Every page has the empty one.
func hasAnchor(page, anchor string) bool {
	prose := codeBlock.ReplaceAllString(page, "") // where a comment looks like a heading
	for _, h := range heading.FindAllStringSubmatch(prose, -1) {
		words := notInAnchor.ReplaceAllString(strings.ToLower(h[1]), "")
		if strings.ReplaceAll(words, " ", "-") == anchor {
			return true
		}
	}
	return anchor == ""
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	all := pages(t)
	root := os.DirFS(testenv.Root(t))
	link := regexp.MustCompile(`(?:\]\(|<img src=")([^)":#]*)#?([^)":]*)[)"]`) // one with a colon leaves the checkout
	for name, page := range all {
		if strings.HasPrefix(name, "docs/") && !strings.Contains(all["README.md"], "("+name+")") {
			t.Errorf("the README does not list %s", name)
		}
		for _, m := range link.FindAllStringSubmatch(page, -1) {
			target := name
			if m[1] != "" {
				target = path.Join(path.Dir(name), m[1])
			}
			if _, err := fs.Stat(root, target); err != nil {
				t.Errorf("%s links to %s, which is missing", name, target)
			} else if !hasAnchor(all[target], m[2]) {
				t.Errorf("%s links to %s, which has no heading #%s", name, target, m[2])
			}
		}
	}
}

// sourceFiles are the checkout's code and configs, but for test data, which may be another release's.
func sourceFiles(t *testing.T) map[string]string {
	t.Helper()
	kinds := []string{".go", ".py", ".c", ".h", ".yaml", ".sh", ".html", ".js", ".service"}
	root := os.DirFS(testenv.Root(t))
	texts := map[string]string{}
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "testdata"):
			return fs.SkipDir
		case entry.Type().IsRegular() && (name == "Makefile" || slices.Contains(kinds, path.Ext(name))):
			texts[name] = string(must.Get(fs.ReadFile(root, name)))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return texts
}

func TestThePagesThatTheSourceNamesExist(t *testing.T) {
	all := pages(t)
	mention := regexp.MustCompile(`(docs/[\w/-]+\.md)(?:#([\w-]+))?`)
	count := 0
	for name, text := range sourceFiles(t) {
		for _, m := range mention.FindAllStringSubmatch(text, -1) {
			count++
			if page, exists := all[m[1]]; !exists || !hasAnchor(page, m[2]) {
				t.Errorf("%s names %s, which is missing", name, m[0])
			}
		}
	}
	if count < 20 {
		t.Errorf("only %d mentions were found", count)
	}
}
