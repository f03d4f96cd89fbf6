// Package preflight finds what can be known about a policy and its robot before a motor moves.
//
// It has three entries, for three depths:
//
//   - Start is quick, and every run calls it. It refuses a policy that disagrees with its golden file, or is not finite
//     on a standing robot.
//   - Check is for `trot check`. It also looks for likely mistakes in a policy's files, such as a term in the wrong
//     place, swapped gains or an action that never changes.
//   - Arming.Check judges how the policies go with the devices and the safety rules. A run, `trot check` and
//     `trot doctor` all call it, with as much as they know of the devices.
//
// Each check is a method of Findings that adds its outcome, and each file holds the checks of one subject.
package preflight
