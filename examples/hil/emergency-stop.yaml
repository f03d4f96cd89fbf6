# The emergency stop damps at once, bars standing up, and its release restarts nothing.
format: 1
duration_s: 1.5
timeline:
  - {at_s: 0.5, for_s: 0.7, inject: emergency_stop}
  - {at_s: 0.8, do: clear}
  - {at_s: 0.9, do: stand}
expect:
  - {from_s: 0.5, within_s: 0.06, to_s: 0.8, fault: emergency_stop}
  - {from_s: 0.5, within_s: 0.06, to_s: 1.5, safe: true, armed: false}
  - {from_s: 0.9, warning: emergency_stop, mode: passive}
