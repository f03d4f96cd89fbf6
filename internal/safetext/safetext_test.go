package safetext

import "testing"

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
