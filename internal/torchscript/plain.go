package torchscript

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// plainOps work on numbers, text, lists and dicts, whose values are all known.
var plainOps = operations{
	"RaiseException": func(c *call) any {
		mismatchf("forward raises %.300q", c.text(c.arg(0, "")))
		return nil
	},
	"print": ignore, "warn": ignore, "set_grad_enabled": ignore,
	"is_grad_enabled": no, "is_autocast_enabled": no, "is_cuda": no, "is_nested": no, "requires_grad": no,
	"device":                    func(*call) any { return "cpu" },
	"type":                      func(*call) any { return "cpu" }, // of a device
	"layout":                    func(*call) any { return 0 },     // strided
	"unchecked_unwrap_optional": first, "_unwrap_optional": first,
	"format": format,
	"str":    func(c *call) any { return c.text(c.arg(0, "")) },
	"int":    func(c *call) any { return c.asInt(c.arg(0, "")) },
	"float":  func(c *call) any { return c.asFloat(c.arg(0, "")) },
	"bool":   func(c *call) any { return c.flag(0, "") },

	"__is__":    func(c *call) any { return c.equal(c.arg(0, ""), c.arg(1, "")) },
	"__isnot__": func(c *call) any { return !c.equal(c.arg(0, ""), c.arg(1, "")) },
	"eq":        func(c *call) any { return c.equal(c.arg(0, ""), c.arg(1, "")) },
	"ne":        func(c *call) any { return !c.equal(c.arg(0, ""), c.arg(1, "")) },
	"__not__":   func(c *call) any { return !c.flag(0, "") },
	"__and__":   func(c *call) any { return as[bool](c.arg(0, "")) && as[bool](c.arg(1, "")) },
	"__or__":    func(c *call) any { return as[bool](c.arg(0, "")) || as[bool](c.arg(1, "")) },
	"lt":        func(c *call) any { return c.float(0, "", 0) < c.float(1, "", 0) },
	"le":        func(c *call) any { return c.float(0, "", 0) <= c.float(1, "", 0) },
	"gt":        func(c *call) any { return c.float(0, "", 0) > c.float(1, "", 0) },
	"ge":        func(c *call) any { return c.float(0, "", 0) >= c.float(1, "", 0) },

	"add":       plus,
	"mul":       times,
	"sub":       func(c *call) any { return c.result(c.float(0, "", 0) - c.float(1, "", 0)) },
	"neg":       func(c *call) any { return c.result(-c.float(0, "", 0)) },
	"abs":       func(c *call) any { return c.result(math.Abs(c.float(0, "", 0))) },
	"floordiv":  func(c *call) any { return c.result(math.Floor(c.float(0, "", 0) / c.float(1, "", 0))) },
	"remainder": func(c *call) any { return c.result(remainder(c.float(0, "", 0), c.float(1, "", 0))) },
	"min":       func(c *call) any { return c.result(min(c.float(0, "", 0), c.asFloat(c.arg(1, "")))) },
	"max":       func(c *call) any { return c.result(max(c.float(0, "", 0), c.asFloat(c.arg(1, "")))) },
	"div":       func(c *call) any { return c.float(0, "", 0) / c.float(1, "", 0) },
	"pow":       func(c *call) any { return math.Pow(c.float(0, "", 0), c.float(1, "", 0)) },
	"sqrt":      func(c *call) any { return math.Sqrt(c.float(0, "", 0)) },

	"len":            func(c *call) any { return len(c.members(c.arg(0, ""))) },
	"list":           func(c *call) any { return listOf(c.members(c.arg(0, ""))) },
	"keys":           func(c *call) any { return listOf(c.members(c.arg(0, ""))) },
	"__contains__":   func(c *call) any { return c.find(c.members(c.arg(0, "")), c.arg(1, "")) >= 0 },
	"append":         func(c *call) any { return c.extend(c.arg(1, "")) },
	"extend":         func(c *call) any { return c.extend(c.members(c.arg(1, ""))...) },
	"add_":           addInPlace,
	"dict":           func(*call) any { return &dict{} },
	"_set_item":      func(c *call) any { return c.setItem(c.arg(0, ""), c.arg(1, ""), c.arg(2, "")) },
	"slice":          sliceList,
	"range":          countTo,
	"__derive_index": func(c *call) any { return c.integer(1, "", 0) + c.integer(0, "", 0)*c.integer(2, "", 1) },
	"__range_length": func(c *call) any {
		return c.asInt(max(0, math.Ceil((c.float(1, "", 0)-c.float(0, "", 0))/c.float(2, "", 1))))
	},
}

func ignore(*call) any { return nil }

func no(*call) any { return false }

func first(c *call) any { return c.arg(0, "") }

// result is an int if all the arguments are.
func (c *call) result(x float64) any {
	for _, arg := range c.args {
		if _, whole := arg.(int); !whole {
			return x
		}
	}
	return c.asInt(x)
}

// remainder has the sign of b, as in Python.
func remainder(a, b float64) float64 { return a - b*math.Floor(a/b) }

func plus(c *call) any {
	switch a := c.arg(0, "").(type) {
	case string:
		return shorten(a + as[string](c.arg(1, "")))
	case *list:
		return &list{items: slices.Concat(c.members(a), c.members(c.arg(1, "")))}
	}
	return c.result(c.float(0, "", 0) + c.float(1, "", 0))
}

func addInPlace(c *call) any {
	if isTensor(c.arg(0, "")) {
		return c.inPlace(tensorOps["add"])
	}
	return c.extend(c.members(c.arg(1, ""))...)
}

func times(c *call) any {
	for i := range 2 {
		if l, ok := c.arg(i, "").(*list); ok {
			repeated := &list{}
			for range c.integer(1-i, "", 0) {
				repeated.items = append(repeated.items, c.members(l)...)
			}
			return repeated
		}
	}
	return c.result(c.float(0, "", 0) * c.float(1, "", 0))
}

func countTo(c *call) any {
	numbers := &list{}
	for i := range c.integer(0, "", 0) {
		c.spend(1)
		numbers.items = append(numbers.items, i)
	}
	return numbers
}

func sliceList(c *call) any {
	items, part := c.members(c.arg(0, "")), &list{}
	start, length, step := c.span(1, len(items))
	for i := range length {
		part.items = append(part.items, items[start+i*step])
	}
	return part
}

// members are a list's items or a dict's keys, paid for as if each were visited.
func (r *run) members(v any) (items []any) {
	if d, ok := v.(*dict); ok {
		items = d.keys
	} else {
		items = itemsOf(v)
	}
	r.spend(1 + len(items))
	return items
}

func (c *call) extend(items ...any) any {
	l := as[*list](c.arg(0, ""))
	refuseStored(l.stored)
	l.items = append(l.items, items...)
	return l
}

func refuseStored(stored bool) {
	if stored {
		refusef("forward changes a list or a dict of its module, and only tensors can be kept between ticks")
	}
}

func (r *run) item(of, at any) any {
	if d, ok := of.(*dict); ok {
		i := r.find(d.keys, at)
		if i < 0 {
			mismatchf("a dict has no key %.100q", r.text(at))
		}
		return d.values[i]
	}
	items := itemsOf(of)
	return items[position(r.asInt(at), len(items))]
}

func (r *run) setItem(of, at, v any) any {
	if l, ok := of.(*list); ok {
		refuseStored(l.stored)
		l.items[position(r.asInt(at), len(l.items))] = v
		return l
	}
	d := as[*dict](of)
	refuseStored(d.stored)
	if i := r.find(d.keys, at); i >= 0 {
		d.values[i] = v
	} else {
		d.keys = append(d.keys, at)
		d.values = append(d.values, v)
	}
	return d
}

func (r *run) find(items []any, wanted any) int {
	return slices.IndexFunc(items, func(item any) bool { return r.equal(item, wanted) })
}

func (r *run) equal(a, b any) bool {
	r.enter()
	defer r.leave()
	if items, ok := sequence(a); ok {
		others, ok := sequence(b)
		return ok && slices.EqualFunc(items, others, r.equal)
	}
	switch b.(type) {
	case int, float64:
		switch a.(type) {
		case int, float64:
			return r.asFloat(a) == r.asFloat(b)
		}
	}
	return a == b
}

// shorten bounds text, which only ever ends up in a message.
func shorten(text string) string { return text[:min(len(text), 1000)] }

func format(c *call) any {
	text := shorten(as[string](c.arg(0, "")))
	for _, arg := range c.args[1:] {
		text = shorten(strings.Replace(text, "{}", c.text(arg), 1))
	}
	return text
}

func (r *run) text(v any) string {
	r.enter()
	defer r.leave()
	switch v := v.(type) {
	case string:
		return shorten(v)
	case bool, int, float64:
		return fmt.Sprint(v)
	case *list, tuple:
		text := ""
		for _, item := range itemsOf(v) {
			text = shorten(text + ", " + r.text(item))
		}
		return "[" + strings.TrimPrefix(text, ", ") + "]"
	}
	return kindOf(v)
}
