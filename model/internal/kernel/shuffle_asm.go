//go:build amd64 || arm64

package kernel

// These need rows > 0 and n ≥ lanes. A row that is no multiple of lanes ends with a vector that
// overlaps the one before.

//go:noescape
func copyRows(dst, src *float32, rows, n, stride int)

//go:noescape
func fillRows(dst, src *float32, rows, n, stride int)

// These need rows > 0 and n < lanes. They move a whole vector for each row, whose excess the next
// row overwrites.

//go:noescape
func copyShortRows(dst, src *float32, rows, n, stride int)

//go:noescape
func fillShortRows(dst, src *float32, rows, n, stride int)

// maxLanes takes a positive multiple of lanes.
//
//go:noescape
func maxLanes(dst, a, b *float32, n int)

// transposeBand transposes quad rows of a rows × cols matrix, for cols ≥ quad.
//
//go:noescape
func transposeBand(dst, src *float32, rows, cols int)
