package bus

// clearLines readies every line for a new round.
func (r *Robot) clearLines() {
	for _, l := range r.lines {
		l.beginRound(r.clk.Now)
	}
}

// exchange runs the planned rounds in step, sending on every line before it
// waits on any. It leaves each line's last replies to come.
func (r *Robot) exchange() {
	for step, more := 0, true; more; step++ {
		more = false
		for _, l := range r.lines {
			l.send(step, r.clk.Now())
		}
		for _, l := range r.lines {
			if step+1 < len(l.round.exchanges) {
				l.collect(r.clk.Now)
				more = true
			}
		}
	}
}

// finish waits for the last replies, and reports whether every line is still there.
func (r *Robot) finish() bool {
	for _, l := range r.lines {
		l.collect(r.clk.Now)
	}
	return r.up()
}

// up reports whether every line's port was there throughout its round.
func (r *Robot) up() bool {
	for _, l := range r.lines {
		if l.down {
			return false
		}
	}
	return true
}
