# After a bad action, joints that follow a torque are held where they are, and the robot stays up.
format: 1
policy: ../parts/spring-policy.yaml
noise: true
duration_s: 2
timeline:
  - {at_s: 1, for_s: 0.04, inject: nan_action}
expect:
  - {mode: policy, fell: false, max_tilt_rad: 0.2}
  - {from_s: 1, to_s: 1.04, held: true}
  - {count: {bad_action: 2}}
