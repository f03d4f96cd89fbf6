package policy

// Input is the buffer of a network's first input.
func (p *Pipeline) Input(network int) []float32 { return p.sessions[network].Input(0) }
