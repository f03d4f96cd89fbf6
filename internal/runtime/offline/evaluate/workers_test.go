package evaluate

import "testing"

func TestAWorkersPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if r := recover(); r != "broken" {
			t.Errorf("the caller saw %v", r)
		}
	}()
	_ = runAll([]job{{walks: 1, run: func() error { panic("broken") }}}, nil)
}
