package control

// Memory is c without the parts that hold scratch space as well as state.
func (c *Controller) Memory() Controller {
	memory := *c
	memory.policies, memory.estimator, memory.clearance = nil, nil, nil
	return memory
}
