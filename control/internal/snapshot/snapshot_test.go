package snapshot

import "testing"

// state has gained fields in two later releases.
type state struct {
	first, second float32
	third         int
	name          string
}

func (s *state) visit(c *Codec, release int) {
	c.Float(&s.first)
	if release > 1 {
		c.Added()
		c.Float(&s.second)
	}
	if release > 2 {
		c.Added()
		Below(c, &s.third, 10)
		c.Text(&s.name)
	}
}

func saved(release int) []byte {
	var c Codec
	(&state{1, 2, 3, "name"}).visit(&c, release)
	return c.Bytes
}

func restored(b []byte) (state, error) {
	s := state{9, 9, 9, "left over"}
	c := Codec{Bytes: b, Restoring: true}
	s.visit(&c, 3)
	return s, c.Err()
}

func TestFieldsThatAnOlderSnapshotLacksAreZero(t *testing.T) {
	for release, want := range map[int]state{1: {first: 1}, 2: {first: 1, second: 2}, 3: {1, 2, 3, "name"}} {
		if got, err := restored(saved(release)); got != want || err != nil {
			t.Errorf("release %d: got %+v and %v, want %+v", release, got, err, want)
		}
	}
}

func TestASnapshotEndsOnlyWhereAReleaseDid(t *testing.T) {
	whole := saved(3)
	for n := range len(whole) {
		_, err := restored(whole[:n])
		if sound := n == len(saved(1)) || n == len(saved(2)); sound != (err == nil) {
			t.Errorf("cut to %d bytes: %v", n, err)
		}
	}
	if _, err := restored(append(whole, 0)); err == nil {
		t.Error("a byte too many passed")
	}
}
