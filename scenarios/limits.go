package scenarios

import "time"

// Limits on one scenario.
const (
	MaxCopies     = 64
	MaxRepeat     = 10_000
	MaxSteps      = 200     // at any depth
	MaxDepth      = 4       // blocks inside blocks
	MaxDeliveries = 200_000 // changes sent, counting copies and repeats
	MaxAmount     = 100_000_000_000
	MaxPercent    = 1000
	MaxWait       = 400 * day // provider time, in all
	MaxRealWait   = time.Hour // wall time, in all

	maxNameLength  = 100
	maxAboutLength = 1000
)

const day = 24 * time.Hour
