# A period over a third of the device's watchdog is refused.
format: 1
policy: parts/slow-policy.yaml
refused: found 25, expected 30
