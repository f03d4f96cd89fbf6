package main

import (
	"math"
	"slices"
)

type opcode int

const (
	opAdd opcode = iota
	opSub
	opMul
	opDiv
	opFMA     // a*b + c
	opAtLeast // max(a, b) for a non-zero number b; NaN in a stays
	opAtMost  // likewise min
	opLess    // a mask, clear for NaN
	opLessEq
	opSelect // b where the mask a is set, else c
	opAnd
	opAndNot // a &^ b
	opOr
	opXor
	opAddInt
	opSubInt
	opHalveInt   // a >> 1
	opToExponent // a << 23
	opConstant   // the bits imm
	opLoad       // from operand imm
	opStore
)

// A value is the index of the step that makes it, or one of the loop's two scalar parameters.
type value int

const (
	first value = -1 - iota
	second
)

type step struct {
	op   opcode
	args []value
	imm  uint32
	part int // which vector of the block a load or store moves
}

// A program is the straight-line body of an elementwise loop.
type program struct{ steps []step }

func (p *program) add(s step) value {
	p.steps = append(p.steps, s)
	return value(len(p.steps) - 1)
}

func (p *program) do(op opcode, args ...value) value        { return p.add(step{op: op, args: args}) }
func (p *program) bits(b uint32) value                      { return p.add(step{op: opConstant, imm: b}) }
func (p *program) number(x float32) value                   { return p.bits(math.Float32bits(x)) }
func (p *program) load(operand uint32) value                { return p.add(step{op: opLoad, imm: operand}) }
func (p *program) with(op opcode, a value, b float32) value { return p.do(op, a, p.number(b)) }

// interleave runs the formula on several vectors in lockstep, which hides each
// step's latency. They share constants.
func interleave(f formula, parts int) []step {
	var one, all program
	one.do(opStore, f.build(&one, one.load(0)))
	copies := make([][]value, len(one.steps))
	for i, s := range one.steps {
		for part := range parts {
			if s.op == opConstant && part > 0 {
				copies[i] = append(copies[i], copies[i][0])
				continue
			}
			args := slices.Clone(s.args)
			for j, a := range args {
				if a >= 0 {
					args[j] = copies[a][part]
				}
			}
			copies[i] = append(copies[i], all.add(step{s.op, args, s.imm, part}))
		}
	}
	return all.steps
}

// A machine turns steps into instructions.
type machine interface {
	// overwrites lists the arguments of op that its instruction can put the
	// result in. It is empty if the result can go anywhere.
	overwrites(op opcode) []int
	emit(s step, dst int, args []int)
}

// compile gives each value a register and emits the steps. The parameters are in registers 0 and 1.
// It stops, and reports false, if the registers run out.
func compile(m machine, steps []step, registers int) bool {
	lastUse := map[value]int{}
	for i, s := range steps {
		for _, a := range s.args {
			lastUse[a] = i
		}
	}
	home := map[value]int{first: 0, second: 1}
	var free []int
	for r := range registers {
		if _, used := lastUse[first-value(r)]; !used {
			free = append(free, r)
		}
	}
	for i, s := range steps {
		var args, dying []int
		for _, a := range s.args {
			args = append(args, home[a])
			if a >= 0 && lastUse[a] == i && !slices.Contains(dying, home[a]) {
				dying = append(dying, home[a])
			}
		}
		reusable := dying
		if positions := m.overwrites(s.op); positions != nil {
			reusable = nil
			for _, j := range positions {
				if slices.Contains(dying, args[j]) {
					reusable = append(reusable, args[j])
				}
			}
		}
		var dst int
		switch {
		case s.op == opStore:
			dst = -1
		case len(reusable) > 0:
			dst = reusable[0]
		case len(free) > 0:
			dst, free = free[0], free[1:]
		default:
			return false
		}
		home[value(i)] = dst
		free = append(free, slices.DeleteFunc(dying, func(r int) bool { return r == dst })...)
		m.emit(s, dst, args)
	}
	return true
}
