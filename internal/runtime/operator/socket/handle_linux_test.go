package socket

import (
	"strings"
	"testing"

	"github.com/trotrt/trot/control"
)

func TestAStopIsObeyedWhateverElseItsLineHolds(t *testing.T) {
	c := newBench(t).dial()
	for line, rest := range map[string]string{
		`{"id":7,"op":"stop"}`:                                 `,"id":7`,
		`{"op":"stop","id":"a\"b"}`:                            `,"id":"a\"b"`,
		`{"why":{"op":"walk","at":[1,{}],"id":3},"op":"stop"}`: "",
		`{"why":"}\ud800\\","id":{},"\u006fp":"st\u006fp"}`:    "",
		`{"value":NaN,"name":null,"op" : "stop"}`:              "",
		`{"op":"stop","op":"stand"}`:                           "",
		"\ufeff" + `{"op":"stop",`:                             "",
	} {
		if reply := c.ask(line); reply != `{"ok":true`+rest+"}\n" {
			t.Errorf("%s: %s", line, reply)
		}
		c.expectMode(control.ModeDamping)
		c.do(`{"op":"clear"}`)
		c.expectMode(control.ModePassive)
	}
	c.write(`{"op":"stop","why":"` + strings.Repeat("x", maxLine) + "\"}\n")
	c.server.round(0)
	c.expectMode(control.ModeDamping)
}

func TestEveryReplyEchoesTheID(t *testing.T) {
	c := newBench(t).dial()
	for line, ok := range map[string]string{
		`{"id":18446744073709551615,"op":"status"}`:                     "true",
		`{"op":"velocity", "id": 18446744073709551615,"value":[0,0,0]}`: "true",
		`{"op":"policy","name":"none","id":18446744073709551615}`:       "false",
		`{"now":true,"op":"stand","id":18446744073709551615}`:           "false",
	} {
		reply := c.ask(line)
		if !strings.HasPrefix(reply, `{"ok":`+ok) || !strings.HasSuffix(reply, `,"id":18446744073709551615}`+"\n") {
			t.Errorf("%s: %s", line, reply)
		}
	}
}
