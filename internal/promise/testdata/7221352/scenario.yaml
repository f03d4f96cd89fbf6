# Stand up, walk, and press the emergency stop.
format: 1
robot: robot/robot.yaml
policy: policy
start: passive
duration_s: 5
timeline:
  - {at_s: 0.1, do: stand}
  - {at_s: 3.2, do: walk}
  - {at_s: 3.2, command: [0.4, 0, 0.2]}
  - {at_s: 4.6, for_s: 0.1, inject: emergency_stop}
  - {at_s: 4.9, do: clear}
expect:
  - {from_s: 3.3, to_s: 4.5, mode: policy, fault: none, fell: false}
  - {from_s: 4.6, within_s: 0.06, to_s: 4.8, fault: emergency_stop, safe: true}
  - {from_s: 4.9, within_s: 0.04, mode: passive, armed: false}
