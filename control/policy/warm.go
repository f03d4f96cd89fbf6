package policy

// Warm runs each network of the tick on whatever inputs it last had, and returns their number. Between a Commit and
// the next Infer that changes no result: a run leaves its inputs alone, and Infer overwrites its outputs.
func (p *Pipeline) Warm() (networks int) {
	for i, s := range p.sessions {
		if p.slow[i] == nil {
			s.Run()
			networks++
		}
	}
	return networks
}
