package syntax

import "math"

// maxNesting bounds the depth of the tree. PyTorch writes an expression of over 40 characters on a line of its own.
const maxNesting = 100

type parser struct {
	scanner
	depth int
}

// Parse reads a source file. Its work and memory are in proportion to the source's length.
func Parse(source string) (*File, error) {
	p := &parser{scanner: scanner{rest: "\n" + source}}
	p.next()
	f := &File{Classes: map[string]*Class{}, Functions: map[string]*Function{}}
	p.block(-1, func(indent int) {
		switch {
		case p.accept("class"):
			name := p.word()
			f.Classes[name] = p.class(indent)
		case p.accept("def"):
			function := p.function(indent)
			f.Functions[function.Name] = function
		default: // PyTorch 1.3 and 1.4 begin with imports and a version
			for p.kind != newline && p.kind != end {
				p.next()
			}
		}
	})
	if p.kind != end {
		p.unexpected("the end")
	}
	return f, p.err
}

func (p *parser) unexpected(want string) { p.failf("found %.40q, expected %s", p.text, want) }

func (p *parser) accept(text string) bool {
	if p.text != text {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected(text)
	}
}

func (p *parser) word() string {
	if p.kind != word {
		p.unexpected("a name")
	}
	return p.next().text
}

// deeper counts a level of the tree. Its caller puts the depth back.
func (p *parser) deeper() {
	p.depth++
	if p.depth > maxNesting {
		p.failf("the code nests deeper than the limit of %d", maxNesting)
	}
}

func (p *parser) restore(depth int) { p.depth = depth }

// block calls line at the start of each line that is indented more than outer.
func (p *parser) block(outer int, line func(indent int)) {
	defer p.restore(p.depth)
	p.deeper()
	for p.kind == newline && p.indent > outer {
		line(p.next().indent)
	}
	if p.kind != newline && p.kind != end {
		p.unexpected("a new line")
	}
}

// items calls item for each part of a list, and then takes its closing bracket.
func (p *parser) items(closing string, item func()) {
	for p.text != closing && p.kind != end {
		item()
		if !p.accept(",") {
			break
		}
	}
	p.expect(closing)
}

func (p *parser) class(indent int) *Class {
	c := &Class{Constants: map[string]Expr{}, Methods: map[string]*Function{}}
	if p.accept("(") {
		c.Base = p.word()
		p.expect(")")
	}
	p.expect(":")
	p.block(indent, func(indent int) {
		if p.accept("def") {
			method := p.function(indent)
			c.Methods[method.Name] = method
			return
		}
		assign, _ := p.simple().(Assign)
		name, named := assign.Target.(Name)
		switch {
		case named && assign.Value == nil:
			c.Fields = append(c.Fields, string(name))
		case named:
			c.Constants[string(name)] = assign.Value
		}
	})
	return c
}

func (p *parser) function(indent int) *Function {
	f := &Function{Name: p.word()}
	p.expect("(")
	p.items(")", func() {
		if p.accept("*") {
			return
		}
		param := Param{Name: p.word()}
		if p.accept(":") {
			param.Type = p.expr()
		}
		if p.accept("=") {
			param.Default = p.expr()
		}
		f.Params = append(f.Params, param)
	})
	if p.accept("->") {
		p.expr()
	}
	f.Body = p.body(indent)
	return f
}

func (p *parser) body(outer int) (body []Stmt) {
	p.expect(":")
	p.block(outer, func(indent int) {
		last := len(body) - 1
		switch {
		case p.accept("pass"):
		case last >= 0 && p.accept("else"):
			branch, ok := body[last].(If)
			if !ok {
				p.failf("an else has no if")
			}
			branch.Else = p.body(indent)
			body[last] = branch
		default:
			body = append(body, p.statement(indent))
		}
	})
	return body
}

func (p *parser) statement(indent int) Stmt {
	switch {
	case p.accept("if"):
		return If{Cond: p.expr(), Then: p.body(indent)}
	case p.accept("while"):
		return While{Cond: p.expr(), Body: p.body(indent)}
	case p.accept("for"):
		target := p.exprs()
		p.expect("in")
		return For{Target: target, Over: p.expr(), Body: p.body(indent)}
	case p.accept("with"):
		p.expr()
		if p.accept("as") {
			p.word()
		}
		return With{p.body(indent)}
	case p.accept("return"):
		return Return{p.exprs()}
	}
	return p.simple()
}

// simple is an assignment, a declaration or an expression.
func (p *parser) simple() Stmt {
	left := p.exprs()
	declared := p.accept(":")
	if declared {
		p.expr()
	}
	switch {
	case p.accept("="):
		return Assign{left, p.exprs()}
	case declared:
		return Assign{Target: left}
	}
	return left
}

// exprs is an expression, or a tuple with no brackets.
func (p *parser) exprs() Expr {
	first := p.expr()
	if p.text != "," {
		return first
	}
	tuple := Tuple{first}
	for p.accept(",") && p.kind != newline && p.kind != end && p.text != "=" && p.text != ")" && p.text != "]" {
		tuple = append(tuple, p.expr())
	}
	return tuple
}

func (p *parser) expr() Expr {
	defer p.restore(p.depth)
	p.deeper()
	e := p.atom()
	for {
		switch {
		case p.accept("."):
			e = Attribute{e, p.word()}
		case p.accept("["):
			e = Index{e, p.exprs()}
			p.expect("]")
		case p.accept("("):
			e = p.call(e)
		default:
			return e
		}
		p.deeper()
	}
}

func (p *parser) call(function Expr) Call {
	c := Call{Func: function}
	p.items(")", func() {
		arg := p.expr()
		if name, ok := arg.(Name); ok && p.accept("=") {
			c.Keywords = append(c.Keywords, string(name))
			arg = p.expr()
		} else if c.Keywords != nil {
			p.unexpected("a named argument")
		}
		c.Args = append(c.Args, arg)
	})
	return c
}

var constants = map[string]any{"None": nil, "True": true, "False": false, "inf": math.Inf(1), "nan": math.NaN()}

func (p *parser) atom() Expr {
	if value, ok := constants[p.text]; ok {
		p.next()
		return Literal{value}
	}
	switch {
	case p.kind == literal:
		return Literal{p.next().value}
	case p.kind == word:
		return Name(p.next().text)
	case p.accept("-"):
		return p.negative()
	case p.accept("("):
		if p.accept(")") {
			return Tuple{}
		}
		inner := p.exprs()
		p.expect(")")
		return inner
	case p.accept("["):
		list := List{}
		p.items("]", func() { list = append(list, p.expr()) })
		return list
	case p.accept("{"):
		dict := Dict{}
		p.items("}", func() {
			key := p.expr()
			p.expect(":")
			dict = append(dict, key, p.expr())
		})
		return dict
	}
	p.unexpected("an expression")
	return Literal{}
}

func (p *parser) negative() Expr {
	number, _ := p.expr().(Literal)
	switch v := number.Value.(type) {
	case int:
		return Literal{-v}
	case float64:
		return Literal{-v}
	}
	p.failf("a minus sign has no number")
	return Literal{}
}
