package config

import (
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/yamlfile"
)

// readDoubts reads a list of messages, and of {guessed: KEY, message: TEXT}.
func readDoubts(n *yamlfile.Node) (doubts []policy.Doubt) {
	if !n.Present() {
		n.Keys() // with its last doubt deleted, the key is an empty section, and no blank to warn of
	}
	for _, item := range n.Items() {
		if !item.Present() { // a dash left behind
			continue
		}
		if !item.IsMap() {
			doubts = append(doubts, policy.Doubt{Message: item.Text()})
			continue
		}
		item.Keys("guessed", "message")
		var doubt policy.Doubt
		if key := item.Get("guessed"); key.Present() {
			doubt.Guessed = key.Text()
		}
		if message := item.Get("message"); message.Present() {
			doubt.Message = message.Text()
		}
		doubts = append(doubts, doubt)
	}
	return doubts
}
