# The robot walks on over a line that drops, corrupts, repeats and delays frames.
format: 1
seed: 1
duration_s: 3
timeline:
  - {at_s: 0, command: [0.4, 0, 0]}
  - {inject: drop, rate: 0.02}
  - {inject: corrupt, rate: 0.02}
  - {inject: repeat, rate: 0.1}
  - {inject: delay, rate: 0.2, delay_s: 0.002}
expect:
  - {mode: policy, max_tilt_rad: 0.3, count: {link_errors: {min: 20}, bad_state: {min: 1}}}
