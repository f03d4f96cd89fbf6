# The demo robot with motors that are rated slower than its policy moves them.
format: 1
base: demo
limits: {velocity: 1.5}
