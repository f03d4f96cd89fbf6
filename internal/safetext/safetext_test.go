package safetext

import (
	"errors"
	"io"
	"testing"
)

func TestTerminal(t *testing.T) {
	if got, want := Terminal("é\t\x1b[2J\r\u009b\u202e\n"), "é\t"+`\x1b[2J\r\u009b\u202e`+"\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNearest(t *testing.T) {
	if got := Nearest("RATE", []string{"format", "rate_hz", "gains"}); got != "rate_hz" {
		t.Errorf("got %q", got)
	}
}

func TestLine(t *testing.T) {
	if got, want := Line("é\t\x1b\nok"), `é\t\x1b\nok`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOnlyTheFormatAndProseBeginLines(t *testing.T) {
	got := Sprintf("%s %q\n%.2s %v %d %s", "a\nb", "a\nb", "\t12", []string{"\n"}, 7, Prose("c\nd"))
	if want := `a\nb "a\nb"` + "\n" + `\t1 [\n] 7 ` + "c\nd"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if err := Errorf("%s: %w", "\n", io.EOF); !errors.Is(err, io.EOF) || err.Error() != `\n: EOF` {
		t.Errorf("got %q", err)
	}
}
