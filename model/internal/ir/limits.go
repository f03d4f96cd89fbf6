package ir

// The limits on a model. Each is checked before the memory that it guards is allocated.
const (
	MaxWeightBytes = 256 << 20
	MaxWorkBytes   = 256 << 20
	MaxGraphBytes  = 16 << 20 // all but the tensors
	MaxListBytes   = 2 << 20  // of attributes other than tensors, which swell most when decoded
	MaxFileBytes   = MaxWeightBytes + MaxGraphBytes
	MaxNodes       = 20_000
	MaxEntries     = 100_000 // of any one kind: tensors, ports, functions, metadata
	MaxEdges       = 500_000
	MaxSteps       = 200_000 // a recurrent node takes about ten for each time step
	MaxCallDepth   = 32
	MaxRank        = 16
	MaxOpset       = 26

	// MaxExact is the end of the whole numbers that a float32 holds exactly. Shapes are computed
	// in float32 like all else, so it is also the longest axis.
	MaxExact = 1 << 24
	// MaxElements is the most that one tensor can hold.
	MaxElements = MaxWorkBytes / 4
)
