# Commands that fail to go out are ridden out for `hold_s`, and then a fault with the driver's words.
format: 1
safety: {hold_s: 0.04} # by default, the device's watchdog would trip at the same moment
duration_s: 1
timeline:
  - {at_s: 0.2, for_s: 0.04, inject: failed_write}
  - {at_s: 0.5, inject: failed_write}
expect:
  - {to_s: 0.5, mode: policy, count: {failed_write: 2}}
  - {from_s: 0.5, within_s: 0.1, to_s: 1, fault: command_failed, message: has failed the write}
  - {from_s: 0.5, within_s: 0.15, to_s: 1, safe: true}
