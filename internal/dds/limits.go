package dds

import "time"

// Every table has a fixed size. What does not fit is counted in Stats, and displaces nothing.
const (
	// MaxDomain is the last domain whose ports are below 65,536.
	MaxDomain = 232
	// MaxPeers bounds the other participants. Each ROS process is one, and a Go2 runs a few dozen.
	MaxPeers = 256
	// MaxEndpoints bounds the others' readers and writers. Only those on our own topics are kept.
	MaxEndpoints = 1024
	// MaxName bounds the bytes of a topic's name, of its type's, and of user data, so that a record fits a datagram.
	MaxName = 255
	// DefaultSampleSize is the most that a reader takes, unless its Topic says otherwise.
	DefaultSampleSize = 4 << 10
	// MaxSampleSize bounds any sample. It holds a 640 x 480 image of floats.
	MaxSampleSize = 2 << 20
)

const (
	// maxDatagram is the most that we send at once: what Ethernet carries without IP fragments.
	maxDatagram = 1472
	// fragmentSize leaves room for the headers in maxDatagram. It is Cyclone's too.
	fragmentSize = 1344
	// minFragmentSize bounds the table of the fragments that have come. No stack goes near it.
	minFragmentSize = 64
	// maxRecordSize bounds a discovery record that comes in fragments. Most are below 1 KiB.
	maxRecordSize = 16 << 10
	// keptText is how much is kept of an endpoint's type name and user data. ROS's type hash takes 81 bytes.
	keptText = 128

	// A sample may outrun its writer's record. This many, up to this size, wait for it this long: enough for the
	// short commands of programs that publish once and leave, and too briefly to act on a stale one.
	earlySamples    = 16
	earlySampleSize = 256
	earlySampleLife = 500 * time.Millisecond
)

const (
	// AdvancePeriod is how often a transport should call Advance.
	AdvancePeriod = 20 * time.Millisecond
	// We announce ourselves ten times within our lease, so that losses do not end it.
	announcePeriod = time.Second
	ourLease       = 10 * time.Second
	// maxLease frees the place of a peer that claims to live for ever. It is the standard's default.
	maxLease = 100 * time.Second
	// firstRetry is when unacknowledged records go again. The wait doubles, up to announcePeriod.
	firstRetry = 40 * time.Millisecond
)
