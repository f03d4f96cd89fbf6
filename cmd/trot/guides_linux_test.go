package main

import (
	"cmp"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/testenv"
	"github.com/trotrt/trot/internal/testenv/netns"
	"github.com/trotrt/trot/internal/testenv/witness"
)

// notTyped are the commands of the guides that the test leaves out, and why.
var notTyped = []struct {
	command *regexp.Regexp
	reason  string
}{
	{regexp.MustCompile(`^go test `), "this test is a part of it"},
	{regexp.MustCompile(`^go install \./cmd/trot$`), "the test binary is on PATH as trot"},
	{regexp.MustCompile(`^sudo ip address `), "it changes the computer's network"},
	{regexp.MustCompile(` --network eth0$`), "it needs a real robot"},
	{regexp.MustCompile(`^trot calibrate `), "it needs a hand, which calibrate_linux_test.go simulates"},
}

// typedOnlyInCI are the two commands that would double the processor time of this test. Each has tests of its own.
var typedOnlyInCI = regexp.MustCompile(`^trot (demo|evaluate)( |$)`)

// standIns are the only changes to what is typed.
var standIns = strings.NewReplacer(
	"go run ./cmd/trot ", "trot ", // the test binary is that program, already built
	" RUN ", " examples/run ", // the reader's own training run
)

var (
	// A command is typed only if it is known to reach no real device: it needs none, or it names an emulated one.
	needsNoDevice = regexp.MustCompile(
		`^(trot (demo|import|check|replay|report|diagnose|evaluate)|sed -i|kill %%)( |$)`)
	namesAnEmulator = regexp.MustCompile(`^trot .* (--sim|--network lo|--link dog|--port dog)( |$)`)

	// A command's comment may say which keys to press, and that it does not exit with 0.
	keysToPress = regexp.MustCompile(`^press (.*)`)
	exitsWith   = regexp.MustCompile(`exits with (\d)`)
)

// keyEffects are what the reader waits to see after each key.
var keyEffects = map[string]string{
	"1": " s  stand  ",
	"2": " s  policy  ",
	"w": "keys +0.10 +0.00 +0.00 -> +0.10",
	"3": " s  passive  ",
}

// TestTheGuidesWorkAsTyped follows the README and each guide as a reader does: in bash, on a terminal.
func TestTheGuidesWorkAsTyped(t *testing.T) {
	t.Parallel()
	for name, page := range pages(t) {
		if name != "README.md" && path.Dir(name) != "docs/guides" {
			continue
		}
		t.Run(strings.TrimSuffix(path.Base(name), ".md"), func(t *testing.T) {
			t.Parallel()
			testenv.Tool(t, "bash")
			inRealTime := strings.Contains(page, "trot sim ") || strings.Contains(page, "trot demo")
			switch {
			case strings.Contains(page, "--network"):
				netns.RunWitnessed(t, func(netns.Hosts) { follow(t, page) })
			case inRealTime && witness.Supervise(t):
				// It was followed in a process of its own.
			default:
				follow(t, page)
			}
		})
	}
}

// follow types a page's sh blocks, and looks for each text block in what has been printed before it.
func follow(t *testing.T, page string) {
	r := newReader(t)
	for _, block := range codeBlock.FindAllStringSubmatch(page, -1) {
		for line := range strings.Lines(block[2]) {
			line = strings.TrimSpace(line)
			switch block[1] {
			case "sh":
				r.enter(line)
			case "text":
				r.findQuoted(line)
			default:
				t.Fatalf("a block of kind %q is neither typed nor checked", block[1])
			}
		}
	}
	if r.typed == 0 {
		t.Error("no command was typed")
	}
}

// reader is a new user's shell, in a folder that has only the examples.
type reader struct {
	*userTerminal
	typed int
}

// The prompt is followed by the last exit status and a colon.
const readersPrompt = "next, after "

func newReader(t *testing.T) *reader {
	self := trotProcess(t)
	clone, bin := t.TempDir(), t.TempDir()
	if err := os.CopyFS(clone+"/examples", os.DirFS(filepath.Join(testenv.Root(t), "examples"))); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(self.Path, filepath.Join(bin, "trot")); err != nil {
		t.Fatal(err)
	}

	bash := exec.CommandContext(t.Context(), "bash", "--norc", "--noediting", "-i")
	bash.Dir = clone
	bash.Env = append(self.Env,
		"PATH="+bin+":"+os.Getenv("PATH"), "PS1="+readersPrompt+"$?:", "TERM=xterm", "HISTFILE=", "LC_ALL=C")
	bash.Cancel = func() error { return bash.Process.Signal(syscall.SIGHUP) } // which it passes on to its jobs
	r := &reader{userTerminal: onTerminal(t, bash)}
	r.awaitExit("bash", "0")
	return r
}

// enter types one line, comment and all, and does what the comment says.
func (r *reader) enter(line string) {
	r.t.Helper()
	line = standIns.Replace(line)
	command, comment, _ := strings.Cut(line, "  # ")
	command = strings.TrimSpace(command)
	for _, left := range notTyped {
		if left.command.MatchString(command) {
			r.t.Logf("not typed, since %s: %s", left.reason, command)
			return
		}
	}
	if typedOnlyInCI.MatchString(command) && os.Getenv("TROT_CI") == "" {
		r.t.Logf("typed only in CI, or with TROT_CI=1: %s", command)
		return
	}
	if !needsNoDevice.MatchString(command) && !namesAnEmulator.MatchString(command) {
		r.t.Fatalf("%q is not known to be safe to type, and notTyped has no reason to leave it out", command)
	}

	r.typed++
	start := len(r.printed())
	r.keyIn(line + "\n")
	if m := keysToPress.FindStringSubmatch(comment); m != nil {
		r.press(strings.Split(m[1], ", "))
	}
	status := "0"
	if m := exitsWith.FindStringSubmatch(comment); m != nil {
		status = m[1]
	}
	r.awaitExit(command, status)

	// What an emulator prints may come before the prompt or after it.
	awaited := ""
	if strings.HasSuffix(command, "&") {
		awaited = "ready: "
	} else if strings.HasPrefix(command, "kill ") {
		awaited = "fell            false"
	}
	if !eventually(func() bool { return strings.Contains(r.printed()[start:], awaited) }) {
		r.t.Fatalf("no %q after %s:\n%s", awaited, command, r.printed()[start:])
	}
}

func (r *reader) press(keys []string) {
	r.t.Helper()
	r.sees(" s  passive  ")
	for _, key := range keys {
		if key == "Ctrl-C" {
			r.keyIn("\x03")
			continue
		}
		r.keyIn(key)
		r.sees(cmp.Or(keyEffects[key], "an effect of "+key+", which keyEffects lacks"))
	}
}

// awaitExit waits for the next prompt. The demo alone takes nearly all the time that sees allows.
func (r *reader) awaitExit(command, want string) {
	r.t.Helper()
	deadline := time.Now().Add(2 * time.Minute)
	for !strings.Contains(r.printed()[r.seen:], readersPrompt) && time.Now().Before(deadline) {
		time.Sleep(10 * time.Millisecond)
	}
	output := r.sees(readersPrompt)
	if got := r.sees(":"); got != want {
		r.t.Fatalf("%s exited with %s, want %s:\n%s", command, got, want, output)
	}
}

// findQuoted looks for a line of output. Its decimals may differ, as a simulation does between CPUs.
func (r *reader) findQuoted(line string) {
	r.t.Helper()
	decimals := regexp.MustCompile(`\.\d+`)
	if !strings.Contains(decimals.ReplaceAllString(r.printed(), "."), decimals.ReplaceAllString(line, ".")) {
		r.t.Errorf("the page quotes %q, which is not in:\n%s", line, r.printed())
	}
}

func (r *reader) printed() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.screen
}
