package model

// Knowing returns the same model, with sessions that can [Session.Prepare]. known has an entry for each input, which
// is nil or marks those of its values that are known before the others. It takes about as long as a run.
//
// A dense layer gains if its first inputs follow from those values alone, as in a history with the oldest frame first.
// If no layer gains, ok is false.
func (m *Model) Knowing(known [][]bool) (prepared *Model, ok bool) {
	same := *m
	same.early = m.fast.FindEarly(known)
	return &same, same.early != nil
}

// Prepare does the part of the next Run that needs only the values named to [Model.Knowing], which must be in the
// inputs by now. Run gives the same bits with or without it, even if those values change meanwhile.
// It allocates nothing, and may overwrite the outputs.
func (s *Session) Prepare() {
	for _, step := range s.early {
		step()
	}
}
