# The robot walks on over a line that drops, corrupts, repeats and delays frames.
format: 1
seed: 1
duration_s: 3
timeline:
  - {at_s: 0, command: [0.4, 0, 0]}
  - {inject: drop, rate: 0.02, only: [bridge, network]}
  - {inject: corrupt, rate: 0.02, only: [bridge, network]}
  - {inject: repeat, rate: 0.1}
  - {inject: delay, rate: 0.2, delay_s: 0.002, only: [bridge, network]}
  # A bus may have a frame for each motor. At the rates above, most ticks would have an old reading, which is a fault.
  - {inject: drop, rate: 0.01, only: buses}
  - {inject: corrupt, rate: 0.01, only: buses}
  - {inject: delay, rate: 0.02, delay_s: 0.002, only: buses}
expect:
  - {mode: policy, max_tilt_rad: 0.3, count: {link_errors: {min: 20}}}
  - {count: {bad_state: {min: 1}}, only: bridge} # elsewhere one lost frame does not cost a whole state
