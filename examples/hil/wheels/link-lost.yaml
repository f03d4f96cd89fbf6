# At 1 m/s the cable comes out, and the bridge's watchdog brakes the wheels.
format: 1
robot: go2w
policy: ../parts/rolling-policy.yaml
needs: cable_watchdog
noise: true
duration_s: 3.5
timeline:
  - {at_s: 0, command: [1, 0, 0]}
  - {at_s: 1.5, inject: unplug}
expect:
  - {from_s: 1.2, to_s: 1.5, wheels_driven: true, speed: {vx: [0.85, 1.1]}}
  - {from_s: 1.5, within_s: 0.1, to_s: 3.5, wheels_driven: false, safe: true, fault: link_lost}
  - {from_s: 3, speed: {vx: [-0.05, 0.05]}}
