// Package syntax parses the small, regular part of Python in which PyTorch writes a TorchScript module's code.
package syntax

// File is the classes and functions of one source file.
type File struct {
	Classes   map[string]*Class
	Functions map[string]*Function
}

// Class is a module's class, a plain class or a named tuple.
type Class struct {
	Base      string
	Fields    []string        // those that are declared, in order
	Constants map[string]Expr // what the class's body assigns
	Methods   map[string]*Function
}

// Function is a function or a method.
type Function struct {
	Name   string
	Params []Param
	Body   []Stmt
}

// Param is a function's parameter. Type and Default may be nil.
type Param struct {
	Name          string
	Type, Default Expr
}

// Stmt is one of the types below, or an Expr.
type Stmt any

type (
	// Assign has a nil Value where it only declares a name.
	Assign struct{ Target, Value Expr }
	// If has any elif in Else.
	If struct {
		Cond       Expr
		Then, Else []Stmt
	}
	// For is a loop over a range or a list.
	For struct {
		Target, Over Expr
		Body         []Stmt
	}
	// While is a loop with a condition.
	While struct {
		Cond Expr
		Body []Stmt
	}
	// With is a block in a context, such as torch.no_grad, that changes no value.
	With struct{ Body []Stmt }
	// Return ends a function.
	Return struct{ Value Expr }
)

// Expr is one of the types below. There are no operators: PyTorch writes each as a call.
type Expr any

type (
	// Literal is nil, a bool, an int, a float64 or a string.
	Literal struct{ Value any }
	// Name is a variable, or a global such as torch.
	Name string
	// Attribute is Of.Name.
	Attribute struct {
		Of   Expr
		Name string
	}
	// Index is Of[At].
	Index struct{ Of, At Expr }
	// Call has its named arguments last, with their names in Keywords.
	Call struct {
		Func     Expr
		Args     []Expr
		Keywords []string
	}
	// Tuple is (a, b).
	Tuple []Expr
	// List is [a, b].
	List []Expr
	// Dict holds a key, its value, the next key, and so on.
	Dict []Expr
)
