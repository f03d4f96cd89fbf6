package socket

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/must"
)

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestOnlyAStaleSocketIsReplaced(t *testing.T) {
	dir := shortDir(t)
	path, file, link := filepath.Join(dir, "s"), filepath.Join(dir, "file"), filepath.Join(dir, "link")
	other := must.Get(net.ListenUnix("unix", &net.UnixAddr{Name: path}))
	if err := errors.Join(os.WriteFile(file, []byte("mine"), 0o600), os.Symlink(path, link)); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		path: "is listening", file: "not a socket", link: "not a socket", dir: "not a socket",
		filepath.Join(dir, "no", "s"): "no such file", filepath.Join(dir, strings.Repeat("s", 108)): "may have 107",
	} {
		_, err := listen(path)
		expectError(t, err, want)
	}
	if string(must.Get(os.ReadFile(file))) != "mine" {
		t.Error("the file changed")
	}
	other.SetUnlinkOnClose(false)
	other.Close()

	first := must.Get(listen(path))
	os.Remove(path)
	second := must.Get(listen(path))
	first.close()
	if must.Get(os.Stat(path)).Mode().Type() != os.ModeSocket {
		t.Error("the first took the second's file")
	}
	second.close()
	_, err := os.Stat(path)
	expectError(t, err, "no such file")
}

// movePlaces points every default place into a folder of the test's.
func movePlaces(t *testing.T) string {
	dir, before := shortDir(t), serviceFolder
	for name, value := range map[string]string{
		pathVariable: "", "RUNTIME_DIRECTORY": "", "XDG_RUNTIME_DIR": "", "TMPDIR": dir,
	} {
		t.Setenv(name, value)
	}
	serviceFolder = filepath.Join(dir, "service")
	t.Cleanup(func() { serviceFolder = before })
	return dir
}

func TestAClientFindsEachDefaultPlace(t *testing.T) {
	dir := movePlaces(t)
	_, err := Dial("")
	expectError(t, err, "no runtime is listening")
	for _, c := range []struct{ variable, value, want string }{
		{"XDG_RUNTIME_DIR", filepath.Join(dir, "gone"), "trot-" + strconv.Itoa(os.Geteuid()) + "/control.sock"},
		{"XDG_RUNTIME_DIR", dir, "trot/control.sock"},
		{"RUNTIME_DIRECTORY", serviceFolder, "service/control.sock"},
		{pathVariable, filepath.Join(dir, "chosen"), "chosen"},
	} {
		t.Setenv(c.variable, c.value)
		path, s := must.Get(DefaultPath()), newSession(t)
		if err := Serve(s, path); err != nil || path != filepath.Join(dir, c.want) {
			t.Fatalf("with %s: %s, %v", c.variable, path, err)
		}
		t.Setenv("RUNTIME_DIRECTORY", "") // a login does not have the service's variables
		client := must.Get(Dial(""))
		status := must.Get(client.Status())
		if client.Path != path || status.Robot != "demo" || status.Joints[0].Position != nil {
			t.Errorf("found %s: %+v", client.Path, status)
		}
		if _, refused := errors.AsType[Refusal](client.Do(Request{Op: "jump"})); !refused {
			t.Error("jump was not refused")
		}
		s.Close()
		expectError(t, client.Do(Request{Op: "stop"}), "lost the runtime")
		client.Close()
	}
}

func TestAFolderThatOthersCanWriteIsNotUsed(t *testing.T) {
	movePlaces(t)
	path := must.Get(DefaultPath())
	defer must.Get(listen(path)).close()
	if err := os.Chmod(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	_, err := DefaultPath()
	expectError(t, err, "nobody else can write")
	_, err = Dial("")
	expectError(t, err, "no runtime is listening")
}

func TestASecondRunListensBesideTheFirst(t *testing.T) {
	movePlaces(t)
	first, second := newSession(t), newSession(t)
	firstPath, beside, err := ServeByDefault(first)
	if err != nil || beside {
		t.Fatal(firstPath, beside, err)
	}
	secondPath, beside, err := ServeByDefault(second)
	if err != nil || !beside || secondPath != filepath.Join(filepath.Dir(firstPath), "control-2.sock") {
		t.Fatal(secondPath, beside, err)
	}
	_, err = Dial("")
	expectError(t, err, "--socket "+firstPath+"  (demo, passive)")
	expectError(t, err, "--socket "+secondPath+"  (demo, passive)")
	first.Close()
	if found := must.Get(Find()); found != secondPath {
		t.Errorf("found %s", found)
	}
}
