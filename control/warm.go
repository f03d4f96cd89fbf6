package control

// Warm brings the working memory of the networks that the next Step runs into the caches, and returns their number.
// Calling it between ticks is optional: it takes as long as their inference, changes no result, and does not allocate.
func (c *Controller) Warm() int { return c.policies[c.active].pipeline.Warm() }
