#!/usr/bin/env bash
# Estimates the cycles per iteration of NEON loops on three Cortex cores, with all data in L1.
# Usage: mca.sh [LABEL...], where a label begins a loop in the generated assembly.
# LLVM 19 gives the A76 the model of the A57, so the Neoverse N1, which derives from the A76, stands in for it.
set -euo pipefail
cd "$(dirname "$0")/.."
(($#)) || set -- tile1x64loop half64loop readloop tile6x16loop tile1x16loop \
	slide6x16loop depthwise6x16loop eachElu eachTanh eachSwish

echo "| Loop | Cortex-A72 | Cortex-A76 | Cortex-A55 |"
echo "|---|--:|--:|--:|"
for label; do
	body=$(sed -nE "/^$label:/,/B.. $label\$/ { s|.*WORD .*// ||p; s|.*B(..) $label\$|b.\1 .|p }" ./*_arm64.s)
	printf '| %s |' "$label"
	for cpu in cortex-a72 neoverse-n1 cortex-a55; do
		"${LLVM_MCA:-llvm-mca-19}" -mtriple=aarch64 -mcpu=$cpu -iterations=200 <<<"$body" |
			awk '/^Total Cycles/ { printf " %.1f |", $3 / 200 }'
	done
	echo
done
