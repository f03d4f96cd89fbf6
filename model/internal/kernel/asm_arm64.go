package kernel

// Go requires NEON of every arm64 CPU.
const vectorName, haveVector = "neon", true
