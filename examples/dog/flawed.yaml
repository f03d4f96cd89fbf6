# The robot that docs/guides/it-does-not-walk.md diagnoses. A log does not record these flaws, so they must be found.
format: 1
base: demo
name: dog
simulated_flaws:
  joint_offset_rad: {FR_thigh_joint: 0.35}
  noise: true
