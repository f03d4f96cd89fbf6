package safetext

import (
	"fmt"
)

// Prose is our own text, whose names are escaped already. Sprintf and Errorf leave its lines alone.
type Prose string

// Sprintf is fmt.Sprintf for a message with names in it. Each string among the arguments, alone or in a list,
// is printed as Line has it, so only the format can begin a new line.
func Sprintf(format string, args ...any) string {
	if false {
		_ = fmt.Sprintf(format, args...) // has go vet check the callers
	}
	return fmt.Sprintf(format, asNames(args)...)
}

// Errorf is to fmt.Errorf as Sprintf is to fmt.Sprintf. The text of an error among the arguments is left alone.
func Errorf(format string, args ...any) error {
	if false {
		_ = fmt.Errorf(format, args...) // has go vet check the callers
	}
	return fmt.Errorf(format, asNames(args)...)
}

func asNames(args []any) []any {
	out := make([]any, len(args))
	for i, arg := range args {
		switch arg.(type) {
		case string, []string:
			out[i] = names{arg}
		default:
			out[i] = arg
		}
	}
	return out
}

// names escapes after formatting, so that %q does not escape twice.
type names struct{ value any }

func (n names) Format(f fmt.State, verb rune) {
	fmt.Fprint(f, Line(fmt.Sprintf(fmt.FormatString(f, verb), n.value)))
}
