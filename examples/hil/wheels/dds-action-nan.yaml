# Over DDS too, the first bad action at 1 m/s brakes the wheels.
format: 1
robot: ../parts/go2w-on-dds.yaml
policy: ../parts/rolling-policy.yaml
noise: true
duration_s: 3.5
timeline:
  - {at_s: 0, command: [1, 0, 0]}
  - {at_s: 1.5, inject: nan_action}
expect:
  - {from_s: 1.2, to_s: 1.5, wheels_driven: true, speed: {vx: [0.85, 1.1]}}
  - {from_s: 1.5, within_s: 0.01, to_s: 3.5, wheels_driven: false}
  - {from_s: 1.5, within_s: 0.06, to_s: 3.5, fault: non_finite_action, safe: true}
  - {from_s: 3, speed: {vx: [-0.05, 0.05]}}
