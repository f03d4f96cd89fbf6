package importer

import (
	"cmp"
	"slices"

	"github.com/trotrt/trot/hal"
)

// jointOrder is a way in which a simulator numbers a robot's joints.
type jointOrder struct {
	name string
	sort func(robot *hal.Description) []string
}

var (
	physxOrder = jointOrder{"PhysX's order, by depth from the base and then by name", byDepth}
	legOrder   = jointOrder{"the order of Isaac Gym and Newton, leg by leg and by name", byBranch}
	robotOrder = jointOrder{"the robot's own order", (*hal.Description).JointNames}
)

// canDeriveOrder reports whether there is a robot whose tree of bodies is known.
func (d *draft) canDeriveOrder() bool { return d.Robot != nil && len(d.Robot.Bodies) > 0 }

// deriveOrder assumes that training numbered the robot's joints in one of these ways, the likeliest first.
func (d *draft) deriveOrder(orders ...jointOrder) (joints []string, from string) {
	var names []string
	var lists [][]string
	for _, order := range orders {
		joints := order.sort(&d.Robot.Description)
		if !slices.ContainsFunc(lists, func(other []string) bool { return slices.Equal(other, joints) }) {
			names = append(names, order.name)
			lists = append(lists, joints)
		}
	}
	return lists[d.assume("joints", names...)], "robot " + d.Robot.Name
}

// chains gives, for each joint, the names of the joints from the base down to it.
func chains(robot *hal.Description) (all [][]string) {
	above := make([][]string, len(robot.Bodies))
	for i, body := range robot.Bodies {
		if body.Parent >= 0 {
			above[i] = append(slices.Clip(above[body.Parent]), robot.Joints[body.Joint].Name)
			all = append(all, above[i])
		}
	}
	return all
}

func last(chain []string) string { return chain[len(chain)-1] }

func byDepth(robot *hal.Description) []string {
	return each(slices.SortedFunc(slices.Values(chains(robot)), func(a, b []string) int {
		return cmp.Or(cmp.Compare(len(a), len(b)), slices.Compare(a, b))
	}), last)
}

func byBranch(robot *hal.Description) []string {
	return each(slices.SortedFunc(slices.Values(chains(robot)), slices.Compare), last)
}
