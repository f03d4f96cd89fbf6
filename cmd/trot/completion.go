package main

import (
	"embed"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

func init() {
	register[completionCmd]("completion", "Print the completion script for bash, zsh or fish.")
}

// The scripts list nothing themselves: they ask this program, so they cannot go stale.
//
//go:embed packaging/completion.*
var completionScripts embed.FS

type completionCmd struct {
	Shell string   `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
	Words []string `arg:"" optional:"" sep:"none" help:"${completion_words}"`
}

func (c *completionCmd) Run(con *console) error {
	if len(c.Words) > 0 {
		found := complete(newParser(new(globalFlags)).Model.Node, c.Words)
		for _, choice := range found {
			con.printf("%s\t%s\n", choice.Word, choice.Help)
		}
		return con.report(map[string]any{"choices": found})
	}
	script, err := completionScripts.ReadFile("packaging/completion." + c.Shell)
	if err != nil {
		return err
	}
	con.printf("%s", script)
	return con.report(map[string]string{"script": string(script)})
}

type completion struct {
	Word string `json:"word"`
	Help string `json:"help"`
}

// complete lists what the last word could become. With none, the shell offers files.
func complete(node *kong.Node, words []string) (found []completion) {
	partial := words[len(words)-1]
	flags := node.Flags
	var wanted *kong.Value // the flag or argument whose value comes next
	position := 0          // how many arguments there are so far
	for _, word := range words[:len(words)-1] {
		flag := slices.IndexFunc(flags, func(f *kong.Flag) bool {
			return word == "--"+f.Name || word == "-"+string(f.Short)
		})
		child := slices.IndexFunc(node.Children, func(n *kong.Node) bool { return n.Name == word })
		switch {
		case wanted != nil:
			if word != "=" { // bash splits --flag=value in three
				wanted = nil
			}
		case flag >= 0 && !flags[flag].IsBool():
			wanted = flags[flag].Value
		case child >= 0:
			node = node.Children[child]
			flags = slices.Concat(flags, node.Flags)
		case !strings.HasPrefix(word, "-"):
			position++
		}
	}

	offer := func(word, help string, hidden bool) {
		if !hidden && word != "" && strings.HasPrefix(word, partial) {
			found = append(found, completion{Word: word, Help: help})
		}
	}
	switch {
	case wanted != nil:
	case strings.HasPrefix(partial, "-"):
		for _, f := range flags {
			offer("--"+f.Name, f.Help, f.Hidden)
		}
	case position < len(node.Positional):
		wanted = node.Positional[position]
	default:
		for _, n := range node.Children {
			offer(n.Name, n.Help, n.Hidden)
		}
	}
	if wanted != nil {
		for _, word := range wanted.EnumSlice() {
			offer(word, "", false)
		}
	}
	return found
}
