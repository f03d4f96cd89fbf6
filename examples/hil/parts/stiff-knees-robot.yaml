# The demo robot with knees that straighten less than its policy asks.
format: 1
base: demo
limits:
  position: {"*_calf_joint": [-2.85, -1.55]}
