# When the host hangs, the motors' timeouts let go, and the robot does not carry on when it is back.
format: 1
robot: ../../robots/mit-can.yaml
duration_s: 1.5
timeline:
  - {at_s: 0.5, for_s: 0.4, inject: stall}
expect:
  - {to_s: 0.55, safe: false}
  - {from_s: 0.5, within_s: 0.11, to_s: 1.5, safe: true}
  - {from_s: 0.9, within_s: 0.06, to_s: 1.5, fault: device_watchdog, armed: false}
  - {count: {watchdog_trips: 1}}
