package session

import "github.com/trotrt/trot/internal/runtime/record"

// Record logs the session, which has not started, until it is closed. After an error it is as it was.
// Trouble later on never fails the run: Warn hears of it, and the recorder's Problem reports it.
func (s *Session) Record(o record.Options) (*record.Recorder, error) {
	r, err := record.Start(s.Subject(), o)
	if err == nil {
		s.Attach(r)
	}
	return r, err
}

// Subject is what a recorder must know of the session.
func (s *Session) Subject() record.Subject {
	subject := record.Subject{
		Config: s.Control, Controller: s.Loop.Controller,
		Simulated: s.World != nil, VirtualTime: s.Virtual(), NoPolicy: s.NoPolicy, Warn: s.Warn,
	}
	if o := s.worldOptions; !o.Terrain.IsFlat() {
		subject.Terrain, subject.Place = &record.Terrain{Spec: o.Terrain, Seed: o.Seed}, s.world.Place
	}
	if s.world != nil {
		subject.Truth = s.world.Motion
	}
	return subject
}

// Attach shows every tick to a recorder that has been started, and closes it with the session.
func (s *Session) Attach(r *record.Recorder) {
	s.Loop.Observers = append(s.Loop.Observers, r)
	s.OnClose(func() error {
		r.Close(s.Summary())
		return nil
	})
	s.WarnUnrecorded(r.Stopped)
}
