// Package terms shows the rest of Trot the table of observation terms, without adding to the public API.
// The rows are written in control/policy/table.go, beside the code that computes each term, and are
// published here when that package is initialised.
package terms

import "slices"

// Wide bounds what has no physical bound: actions, latents, recurrent state and external terms.
const Wide = 100

// Inputs is a set of things that a term is computed from.
type Inputs uint16

// The inputs. All but the last two are fields of policy.Readings.
const (
	Position Inputs = 1 << iota
	Velocity
	Orientation
	Gyro
	Acceleration
	LinearVelocity
	Commands
	FootForce
	External
	PastActions
	Clock
)

// The keys under which policy.yaml gives a term's Of.
const (
	OfJoints   = "joints"
	OfCommands = "commands"
	OfFeet     = "feet"
	OfAngles   = "angles"
)

// Row is the part of a term's row that is plain data.
type Row struct {
	Name string
	// Reads decides which signals a robot must give, and which columns a trace must hold.
	Reads Inputs
	// Of is the key that lists what the term selects, or empty if it selects nothing.
	Of         string
	OfRequired bool
	// Keys are the term's own settings, in the order in which they are written.
	Keys []Key
}

// Key is a setting in policy.yaml. The type of its field says how it is spelt; a time.Duration is in seconds.
type Key struct {
	Name     string
	Field    string // of policy.Term, such as "Period" or "External.Size"
	Required bool
	// Min, Max and Default apply to a single number.
	Min, Max, Default float64
	// Words spell a bool's false and true, in place of those two.
	Words []string
	// Reads is what the term reads besides while this setting is not zero.
	Reads Inputs
}

var table []Row

// Publish adds a row. It is for control/policy alone.
func Publish(row Row) { table = append(table, row) }

// All lists the rows.
func All() []Row { return slices.Clone(table) }

// Find returns the row of a kind. It panics if there is none, since policy.New refuses such a term.
func Find[Kind ~string](kind Kind) Row {
	for _, row := range table {
		if row.Name == string(kind) {
			return row
		}
	}
	panic("there is no observation term " + string(kind))
}

// Reader returns the first kind of term that reads input and is in use; uses is a policy's method Uses.
func Reader[Kind ~string](input Inputs, uses func(Kind) bool) (kind Kind, found bool) {
	for _, row := range table {
		if row.Reads&input != 0 && uses(Kind(row.Name)) {
			return Kind(row.Name), true
		}
	}
	return "", false
}
