package servo

import "slices"

// notices are the warnings about one servo, each of which is given once.
type notices struct {
	texts        [len(tolerated) + 1]string // and one for a doubtful setting
	noted, given int
}

func (n *notices) note(text string) {
	if !slices.Contains(n.texts[:n.noted], text) {
		n.texts[n.noted] = text
		n.noted++
	}
}

func (n *notices) next() string {
	if n.given == n.noted {
		return ""
	}
	n.given++
	return n.texts[n.given-1]
}

// Notice implements bus.Noticer.
func (d *Driver) Notice(motor int) string { return d.servos[motor].next() }
