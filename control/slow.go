package control

import (
	"time"

	"github.com/trotrt/trot/control/policy"
)

// SlowNetworks lists a policy's networks that may be run beside the tick. Whoever does so sets
// Input.LateNetworks. If nobody does, Step runs each of them on the tick that needs its outputs.
func (c *Controller) SlowNetworks(policyIndex int) []*policy.SlowNetwork {
	return c.policies[policyIndex].pipeline.SlowNetworks()
}

// countLateNetwork notes whether the policy went without a slow network's new outputs. name is "" if it did not.
func (c *Controller) countLateNetwork(t *tick, name string) Fault {
	c.lateNetworks.Add(name != "", 1)
	if name == "" {
		return Fault{}
	}
	t.out.Rules |= RuleNetworkLate
	if time.Duration(c.lateNetworks.Count())*c.period < c.limits.MaxNetworkLate {
		return Fault{}
	}
	return Fault{Code: FaultNetworkLate, Subject: name, Limit: milliseconds(c.limits.MaxNetworkLate)}
}
