# Knees that jam while the robot gets up reach their torque limit, and 2 s later that is a fault.
format: 1
start: passive
duration_s: 4.5
timeline:
  - {at_s: 0, do: stand}
  - {at_s: 0.5, inject: jam, joint: "*_calf_joint"}
expect:
  - {to_s: 3.2, fault: none}
  - {from_s: 3.2, within_s: 1.1, to_s: 4.5, fault: torque_limit, message: calf_joint, safe: true}
  - {count: {torque_clamp: {min: 90}}}
