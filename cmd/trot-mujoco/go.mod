module github.com/trotrt/trot/cmd/trot-mujoco

go 1.26.0

require (
	github.com/quasilyte/go-ruleguard/dsl v0.3.23
	github.com/trotrt/trot v0.0.0
)

require github.com/agnivade/levenshtein v1.2.2 // indirect

replace github.com/trotrt/trot => ../..
