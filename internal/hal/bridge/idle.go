package bridge

import "github.com/trotrt/trot/internal/hal/port"

// WhileWaiting lends the time between each poll and its state to idler.
func (r *Robot) WhileWaiting(idler port.Idler) { r.idler = idler }
