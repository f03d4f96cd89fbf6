package main

import "testing"

func TestTheGamepadFlagNeedsNoValue(t *testing.T) {
	for want, args := range map[gamepadDevice][][]string{
		"": {{"/p"}},
		"auto": {
			{"/p", "--gamepad"}, {"--gamepad", "/p"}, {"--gamepad", "auto", "/p"}, {"/p", "--gamepad", "--auto"},
		},
		"/dev/input/event3": {{"--gamepad", "/dev/input/event3", "/p"}},
		"pad":               {{"--gamepad=pad", "/p"}},
	} {
		for _, args := range args {
			ctx, err := newParser(new(globalFlags)).Parse(append([]string{"run", "--robot", "demo"}, args...))
			if err != nil {
				t.Fatal(args, err)
			}
			if c := ctx.Selected().Target.Interface().(runCmd); c.Gamepad != want || len(c.Policies) != 1 {
				t.Errorf("%q gives the gamepad %q and the policies %q", args, c.Gamepad, c.Policies)
			}
		}
	}
}
