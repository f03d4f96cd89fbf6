# A blow that no policy could ride out ends in damping.
format: 1
duration_s: 2
timeline:
  - {at_s: 0.5, inject: push, velocity_m_s: [0, 6, 0]}
expect:
  - {to_s: 0.5, fault: none}
  - {from_s: 0.5, within_s: 1, to_s: 2, fault: tilt, safe: true}
