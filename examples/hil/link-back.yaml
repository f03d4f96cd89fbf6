# A robot that kept its last command through an unplug is damped once the cable is back, and then stays down.
format: 1
start: stand
duration_s: 2
timeline:
  - {at_s: 0.2, for_s: 0.5, inject: unplug}
expect:
  - {from_s: 0.2, within_s: 0.25, to_s: 2, mode: damping}
  - {from_s: 0.7, within_s: 0.02, to_s: 2, safe: true, only: network}
  - {from_s: 1.5, safe: true, armed: false}
