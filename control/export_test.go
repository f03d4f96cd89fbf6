package control

// Memory is c without the parts that hold scratch space as well as state.
func (c *Controller) Memory() Controller {
	memory := *c
	memory.policies, memory.estimator, memory.clearance = nil, nil, nil
	return memory
}

// FootForce is the estimated force on a foot.
func (c *Controller) FootForce(foot int) float32 { return c.estimator.Force[foot] }
