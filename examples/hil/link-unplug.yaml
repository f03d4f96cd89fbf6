# After an unplug the device damps by itself, and nothing moves until the operator says so.
format: 1
needs: cable_watchdog
duration_s: 2.5
timeline:
  - {at_s: 0.5, for_s: 0.5, inject: unplug}
  - {at_s: 2, do: clear}
  - {at_s: 2.1, do: stand}
expect:
  - {from_s: 0.5, within_s: 0.1, to_s: 2, fault: link_lost, safe: true}
  - {from_s: 1.5, to_s: 2.1, armed: false}
  - {from_s: 2.1, within_s: 0.1, to_s: 2.5, mode: standing_up, armed: true}
