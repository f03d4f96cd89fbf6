#!/usr/bin/env bash
# Prints the table in docs/evidence.md: trot over a pty beside cyclictest, with the recorder and a monitor attached.
# Usage: latency.sh [SECONDS per row] [POLICY ROBOT]. It needs real-time rights, rt-tests, stress-ng and python3.
set -euo pipefail
cd "$(dirname "$0")/../.."
seconds=${1:-60} policy=${2:-internal/runtime/config/builtin/policies/demo} robot=${3:-demo}
work=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null; rm -rf "$work"' EXIT
CGO_ENABLED=0 go build -o "$work/trot" ./cmd/trot
cpu=$(($(nproc) - 1))

row() {
  local hz=$1 load=$2 dir=$work/$1-$2 helpers=()
  mkdir "$dir"
  cp -r "$policy" "$dir/policy"
  sed -i "s/^rate_hz:.*/rate_hz: $hz/" "$dir/policy/policy.yaml"
  "$work/trot" sim --robot "$robot" --link "$dir/tty" >/dev/null 2>&1 &
  helpers+=($!)
  until [ -e "$dir/tty" ]; do sleep 0.1; done
  if [ "$load" = stress-ng ]; then
    stress-ng -q --temp-path "$dir" --cpu 0 --vm 1 --vm-bytes 256M --io 1 --switch 1 --timeout $((seconds + 30)) &
    helpers+=($!)
  fi
  "$work/trot" run "$dir/policy" --robot "$robot" --port "$dir/tty" --baud 4000000 --auto --duration "${seconds}s" \
    --log "$dir/log.mcap" --socket "$dir/socket" --json >"$dir/trot.json" 2>"$dir/trot.err" &
  local run=$!
  until [ -e "$dir/socket" ] || ! kill -0 $run 2>/dev/null; do sleep 0.1; done
  script -qc "stty rows 24 cols 80; exec $work/trot monitor --socket $dir/socket" /dev/null \
    < <(sleep $((seconds + 10))) >/dev/null 2>&1 &
  helpers+=($!)
  # Same CPU and priority. The odd interval lets its wake-ups drift through trot's instead of shadowing them.
  cyclictest -q -m -p 80 -a "$cpu" -i $((1000000 / hz + 7)) -D "$((seconds + 3))" -h 20000 --default-system \
    >"$dir/cyclic" 2>/dev/null
  awk '/VmHWM/ {print $2}' "/proc/$run/status" >"$dir/rss" || echo 0 >"$dir/rss"
  wait $run || true
  kill "${helpers[@]}" 2>/dev/null || true
  wait "${helpers[@]}" 2>/dev/null || true
  python3 - "$dir" "$hz" "$load" <<'PY'
import json, re, sys
folder, hz, load = sys.argv[1:]
trot, text = json.load(open(f"{folder}/trot.json")), open(f"{folder}/cyclic").read()
worst = int(re.search(r"Max Latencies: (\d+)", text)[1])
late = [int(us) for us, n in re.findall(r"^(\d+) (\d+)", text, re.M) for _ in range(int(n))]
late += [worst] * int(re.search(r"Overflows: (\d+)", text)[1])
p50, p99 = late[len(late) // 2], late[len(late) * 99 // 100]
three = lambda p: f"{p['p50']:.0f} / {p['p99']:.0f} / {p['max']:.0f}"
print(f"| {hz} Hz | {load} | {three(trot['wake_late_us'])} | {p50} / {p99} / {worst} | {1.5 * p99 + 50:.0f} |"
      f" {three(trot['sense_to_command_us'])} | {trot['missed_ticks']} | {trot['garbage_collections']} |"
      f" {int(open(f'{folder}/rss').read()) / 1024:.0f} MB |", trot["fault"] or "")
PY
}

echo "| Rate | Load | Trot wakes late | cyclictest | Allowed p99 | Sense to command | Missed | GCs | Peak memory |"
echo "|---|---|---|---|---|---|---|---|---|"
for hz in 50 500; do
  for load in idle stress-ng; do row $hz $load; done
done
