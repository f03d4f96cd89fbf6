# When the host hangs, the device damps by itself within 100 ms, and stays so when the host is back.
format: 1
needs: watchdog
duration_s: 1.5
timeline:
  - {at_s: 0.5, for_s: 0.4, inject: stall}
expect:
  - {to_s: 0.55, safe: false}
  - {from_s: 0.5, within_s: 0.1, to_s: 1.5, safe: true}
  - {from_s: 0.9, within_s: 0.06, to_s: 1.5, fault: device_watchdog, armed: false}
