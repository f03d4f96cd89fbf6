package kernel

// Go requires NEON of every arm64 CPU.
const vectorName, haveVector = "neon", true

const haveHalves = true

var avx512 = false

// halvesAbove is more than the caches of a Raspberry Pi 4 or 5 hold. By gen/mca.sh, widening makes the loop
// up to three times as long, which is won back only from weights that come from main memory.
const halvesAbove = 3 << 20
