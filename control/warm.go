package control

// Warm brings the working memory of the networks that the next Step runs into the caches, and returns their number.
// Calling it between ticks is optional: it takes as long as their inference, changes no result, and does not allocate.
func (c *Controller) Warm() int { return c.policies[c.active].pipeline.Warm() }

// Prepare does the part of the next Step's inference that depends only on the past, such as a history's share of a
// first layer, and reports whether there is any. Calling it is optional: it changes no result, and does not allocate.
func (c *Controller) Prepare() bool {
	return c.phase.walking() && c.policies[c.active].pipeline.Prepare()
}
