package houserules

import (
	"go/ast"
	"regexp"
	"testing"
)

// Starting periph's drivers closes standard input where one GPIO chip has two names, as on a Raspberry Pi,
// and the keyboard's stop is then lost. Its registries are empty unless they are started.
func TestPeriphsDriversAreNeverStarted(t *testing.T) {
	barred := regexp.MustCompile(`^"periph\.io/x/(host/v3(/gpioioctl)?|conn/v3/.*reg)"$`)
	eachFile(t, func(name string, f *ast.File) {
		for _, spec := range f.Imports {
			if barred.MatchString(spec.Path.Value) {
				t.Errorf("%s imports %s; open the device's file with periph's sysfs package", name, spec.Path.Value)
			}
		}
	})
}
