# A second Ctrl-C damps at once.
format: 1
duration_s: 1.6
timeline:
  - {at_s: 0.5, do: signal}
  - {at_s: 0.8, do: signal}
expect:
  - {from_s: 0.8, within_s: 0.04, to_s: 1.6, fault: stopped, safe: true}
  - {from_s: 0.8, within_s: 0.7, exited: true}
