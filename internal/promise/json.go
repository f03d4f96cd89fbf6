package promise

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
)

// Kind names the type of a value as its user sees it, whatever Go calls it.
func Kind(t reflect.Type) string {
	zero := reflect.Zero(t)
	switch {
	case t.Kind() == reflect.Pointer:
		return Kind(t.Elem())
	case zero.CanInt(), zero.CanUint():
		return "integer"
	case zero.CanFloat():
		return "number"
	case t.Kind() == reflect.Slice:
		return "list"
	case t.Kind() == reflect.Array:
		return fmt.Sprint("list of ", t.Len())
	case t.Kind() == reflect.Struct, t.Kind() == reflect.Map:
		return "object"
	}
	return t.Kind().String()
}

// Fields describes every field that encoding/json can write for a T, in lines such as `run .sim.fell: bool`.
func Fields[T any](subject string) []string {
	return inside(subject+" ", reflect.TypeFor[T]())
}

// describe gives the lines of one field: its own, and those of all that it holds.
func describe(path string, t reflect.Type, optional bool) []string {
	line := path + ": " + Kind(t)
	if t.Implements(reflect.TypeFor[json.Marshaler]()) {
		return []string{path + ": as " + t.Name() + " writes itself"}
	}
	if optional {
		line += " or absent"
	} else if t.Kind() == reflect.Pointer {
		line += " or null"
	}
	return append(inside(path, t), line)
}

// inside gives the lines of what a type holds.
func inside(path string, t reflect.Type) (lines []string) {
	switch t.Kind() {
	case reflect.Pointer:
		return inside(path, t.Elem())
	case reflect.Slice, reflect.Array:
		return describe(path+"[]", t.Elem(), false)
	case reflect.Map:
		return describe(path+".*", t.Elem(), false)
	case reflect.Struct:
		for field := range t.Fields() {
			name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
			if field.Anonymous && name == "" {
				lines = append(lines, inside(path, field.Type)...)
			} else if field.IsExported() && name != "-" {
				optional := strings.Contains(options, "omit")
				lines = append(lines, describe(path+"."+cmp.Or(name, field.Name), field.Type, optional)...)
			}
		}
	}
	return lines
}

// Values is Fields for an object that no named type describes: it takes the fields from one that was printed.
func Values(t testing.TB, subject, printed string) []string {
	t.Helper()
	var object map[string]any
	if err := json.Unmarshal([]byte(printed), &object); err != nil {
		t.Fatalf("%s: %v in %q", subject, err, printed)
	}
	return within(subject+" ", object)
}

// within is inside for a decoded value.
func within(path string, value any) (lines []string) {
	add := func(path string, value any) {
		if value != nil { // null says nothing of a type
			lines = append(lines, path+": "+Kind(reflect.TypeOf(value)))
			lines = append(lines, within(path, value)...)
		}
	}
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			add(path+"."+name, field)
		}
	case []any:
		for _, item := range value {
			add(path+"[]", item)
		}
	}
	return lines
}
