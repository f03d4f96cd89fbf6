package policy

import (
	"slices"

	"github.com/trotrt/trot/internal/control/terms"
)

// The terms that pass on what the operator, the network or a Go program gave.

func bindCommands(p *Policy, field string, t *term) (err error) {
	t.index, err = indexes(field, "command", t.elements, p.spec.commandNames())
	return err
}

func commandBounds(s *Spec, _ *Term, _ int, name string) Range {
	c := s.Commands[slices.Index(s.commandNames(), name)]
	// A command with no stated range is taken to be of an ordinary size.
	low, high := max(c.Range[0], -terms.Wide), min(c.Range[1], terms.Wide)
	return Range{min(low, c.Default), max(high, c.Default)}
}

func bindLastAction(p *Policy, field string, t *term) (err error) {
	if t.Delay < 0 || t.Delay >= maxFrames {
		return errorAt(field, "the delay is %d ticks, expected 0 to %d", t.Delay, maxFrames-1)
	}
	p.delays = max(p.delays, t.Delay+1)
	t.index, err = indexes(field, "action joint", t.elements, p.spec.ActionJoints())
	return err
}

func lastActionBounds(s *Spec, _ *Term, _ int, joint string) Range {
	if len(s.Action.Clip) == 0 {
		return Range{-terms.Wide, terms.Wide}
	}
	clip := s.Action.Clip[slices.Index(s.ActionJoints(), joint)]
	// After a reset it is 0, whatever the clip.
	return Range{min(clip.clamp(-terms.Wide), 0), max(clip.clamp(terms.Wide), 0)}
}

func bindExternal(p *Policy, field string, t *term) error {
	e := t.External
	if e.Name == "" || e.Size > maxValues || e.MaxAge <= 0 {
		return errorAt(field, "an external term needs a name, a size up to %d and a positive age limit", maxValues)
	}
	t.name = e.Name
	t.place = slices.IndexFunc(p.externals, func(o External) bool { return o.Name == e.Name })
	if t.place < 0 {
		t.place = len(p.externals)
		p.externals = append(p.externals, e)
	} else if p.externals[t.place] != e {
		return errorAt(field, "%q appears earlier with another size or age limit", e.Name)
	}
	return nil
}
