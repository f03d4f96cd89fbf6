package ros2

import (
	"fmt"
	"sync/atomic"
)

// problems lists what can be wrong with messages, in words that are made beforehand. The terminal hears of each
// once, since a sender may repeat its mistake without end. The diagnostics go on telling of the latest.
type problems struct {
	warn   func(string)
	count  atomic.Int64
	latest atomic.Pointer[problem]
}

type problem struct {
	list *problems
	text string
	told atomic.Bool
}

func (l *problems) add(format string, args ...any) *problem {
	return &problem{list: l, text: fmt.Sprintf(format, args...)}
}

func (p *problem) report() {
	p.list.latest.Store(p)
	p.list.count.Add(1)
	if !p.told.Swap(true) {
		p.list.warn(p.text)
	}
}

func (p *problem) reportIf(happened bool) {
	if happened {
		p.report()
	}
}
