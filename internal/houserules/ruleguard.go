//go:build ruleguard

package houserules

import "github.com/quasilyte/go-ruleguard/dsl"

// hiddenStatement finds an if header whose statement does not serve its condition, which a reader who skims
// conditions would miss. A statement serves the condition if the first or the last thing that it sets is a variable
// that the condition reads. golangci-lint loads this file.
func hiddenStatement(m dsl.Matcher) {
	const (
		advice = "this statement does not serve the condition; put it on a line of its own"

		// A pattern must spell out how the if ends.
		plain      = `; $cond { $*_ }`
		withElse   = plain + ` else { $*_ }`
		withElseIf = plain + ` else if $*_ { $*_ }`
		withBoth   = withElseIf + ` else { $*_ }`

		anything     = `if $statement`
		setsOne      = `if $first = $_`
		makesOne     = `if $first := $_`
		setsSeveral  = `if $first, $*_, $last = $*_`
		makesSeveral = `if $first, $*_, $last := $*_`
	)
	isVariable := func(v dsl.Var) bool { return v.Node.Is("Ident") && v.Text != "_" }

	m.Match(anything+plain, anything+withElse, anything+withElseIf, anything+withBoth).
		Where(!m["statement"].Contains(`$*_ = $*_`) && !m["statement"].Contains(`$*_ := $*_`)).
		Report(advice)

	m.Match(
		setsOne+plain, setsOne+withElse, setsOne+withElseIf, setsOne+withBoth,
		makesOne+plain, makesOne+withElse, makesOne+withElseIf, makesOne+withBoth,
	).Where(!(isVariable(m["first"]) && m["cond"].Contains("$first"))).
		Report(advice)

	m.Match(
		setsSeveral+plain, setsSeveral+withElse, setsSeveral+withElseIf, setsSeveral+withBoth,
		makesSeveral+plain, makesSeveral+withElse, makesSeveral+withElseIf, makesSeveral+withBoth,
	).Where(!(isVariable(m["first"]) && m["cond"].Contains("$first")) &&
		!(isVariable(m["last"]) && m["cond"].Contains("$last"))).
		Report(advice)
}
