package physics

import "math"

// The mass matrix couples a joint only with the base and the joints above it. Factored from the
// leaves up as M = LᵀL it stays that sparse, and so does L⁻ᵀ·Jᵀ for any constraint J on one body.
// An impulse then touches 9 numbers of a quadruped's 18, and no inverse is ever formed.

// leastInertia, in kg or kg·m², is taken for none. It is far under any real link's, and far over rounding errors.
const leastInertia = 1e-12

// factorize turns the mass matrix into L. It returns the dof that has no inertia, or -1.
func (e *Engine) factorize() int {
	for k := baseDOF + len(e.joints) - 1; k >= 0; k-- {
		line := &e.factor[k]
		if !(line[k] > leastInertia) {
			return k
		}
		scale := 1 / math.Sqrt(line[k])
		e.pivot[k] = scale
		head := line[:min(k, baseDOF)]
		for j := range head {
			head[j] *= scale
		}
		if k >= baseDOF {
			b := &e.bodies[k-baseDOF+1]
			for up := b.parent; up.parent != nil; up = up.parent {
				line[up.dof] *= scale
			}
			for up := b.parent; up.parent != nil; up = up.parent {
				above, by := &e.factor[up.dof], line[up.dof]
				subtract((*[baseDOF]float64)(above[:]), (*[baseDOF]float64)(line[:]), by)
				for top := up; top.parent != nil; top = top.parent {
					above[top.dof] -= by * line[top.dof]
				}
			}
		}
		// Whole rows are quicker than triangles, and what lands above the diagonal is never read.
		for i, by := range head {
			subtract((*[baseDOF]float64)(e.factor[i][:]), (*[baseDOF]float64)(line[:]), by)
		}
	}
	return -1
}

func subtract(from, x *[baseDOF]float64, by float64) {
	from[0] -= by * x[0]
	from[1] -= by * x[1]
	from[2] -= by * x[2]
	from[3] -= by * x[3]
	from[4] -= by * x[4]
	from[5] -= by * x[5]
}

func dot(a, b *[baseDOF]float64) float64 {
	return (a[0]*b[0] + a[1]*b[1]) + (a[2]*b[2] + a[3]*b[3]) + (a[4]*b[4] + a[5]*b[5])
}

// reduce multiplies by L⁻ᵀ a vector that has entries for the base, and for the dofs from first on.
func (e *Engine) reduce(base *[baseDOF]float64, limb []float64, first int) {
	for i := len(limb) - 1; i >= 0; i-- {
		k := first + i
		x, line := limb[i]*e.pivot[k], &e.factor[k]
		limb[i] = x
		subtract(base, (*[baseDOF]float64)(line[:]), x)
		for up := e.bodies[k-baseDOF+1].parent; up.dof >= first; up = up.parent {
			limb[up.dof-first] -= line[up.dof] * x
		}
	}
	l, p := &e.factor, &e.pivot
	x5 := base[5] * p[5]
	x4 := (base[4] - l[5][4]*x5) * p[4]
	x3 := (base[3] - l[5][3]*x5 - l[4][3]*x4) * p[3]
	x2 := (base[2] - l[5][2]*x5 - l[4][2]*x4 - l[3][2]*x3) * p[2]
	x1 := (base[1] - l[5][1]*x5 - l[4][1]*x4 - l[3][1]*x3 - l[2][1]*x2) * p[1]
	x0 := (base[0] - l[5][0]*x5 - l[4][0]*x4 - l[3][0]*x3 - l[2][0]*x2 - l[1][0]*x1) * p[0]
	*base = [baseDOF]float64{x0, x1, x2, x3, x4, x5}
}

// unfactor multiplies by L⁻¹.
func (e *Engine) unfactor(x *[maxDOF]float64) {
	for k := range baseDOF {
		for j := range k {
			x[k] -= e.factor[k][j] * x[j]
		}
		x[k] *= e.pivot[k]
	}
	for i := 1; i < len(e.bodies); i++ {
		b := &e.bodies[i]
		line := &e.factor[b.dof]
		v := x[b.dof] - dot((*[baseDOF]float64)(line[:]), (*[baseDOF]float64)(x[:]))
		for up := b.parent; up.parent != nil; up = up.parent {
			v -= line[up.dof] * x[up.dof]
		}
		x[b.dof] = v * e.pivot[b.dof]
	}
}

// row is L⁻ᵀ·Jᵀ for one direction in which a body can be pushed.
type row struct {
	base  [baseDOF]float64
	limb  []float64 // from the dof first to the body's own
	first int
	// speed is that of the direction before the step, and compliance what a unit impulse adds to it.
	speed, compliance float64
}

func newRow(b *body) row { return row{limb: make([]float64, b.dof+1-b.limb), first: b.limb} }

// finish turns a row that holds J into its working form.
func (e *Engine) finish(r *row, speed float64) {
	e.reduce(&r.base, r.limb, r.first)
	r.speed = speed
	r.compliance = dot(&r.base, &r.base)
	for _, y := range r.limb {
		r.compliance += y * y
	}
}

// speedAfter is the direction's speed at the end of the step, with the impulses so far.
func (e *Engine) speedAfter(r *row) float64 {
	v, change := r.speed, e.change[r.first:][:len(r.limb)]
	for i, y := range r.limb {
		v += y * change[i]
	}
	return v + dot(&r.base, (*[baseDOF]float64)(e.change[:]))
}

func (e *Engine) applyImpulse(r *row, impulse float64) {
	e.residual += math.Abs(impulse) * r.compliance
	subtract((*[baseDOF]float64)(e.change[:]), &r.base, -impulse)
	change := e.change[r.first:][:len(r.limb)]
	for i, y := range r.limb {
		change[i] += y * impulse
	}
}
