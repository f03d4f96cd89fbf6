package policy

import (
	"slices"

	"github.com/trotrt/trot/internal/control/terms"
)

// The terms that pass on what the operator or the network gave.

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
