package keyboard

import "time"

// What the decoder gives, beside an ASCII key.
const (
	nothing     rune = -1
	cursorReply rune = -2
)

// A sequence whose end never comes, as after Esc or Alt-], must not deafen the keyboard.
const (
	// sequenceGap is the silence that ends one. A slow link can cut a sequence in two, so it is not short.
	sequenceGap = 500 * time.Millisecond
	// pasteGap is that for a paste, which is long enough to meet a link's hiccups.
	pasteGap = time.Second
	// Past either of these bounds, a sequence ends at the first short gap, such as between two typed keys.
	// It cannot simply end, for the rest of it would be keys.
	longestSequence = 4096
	slowestSequence = time.Second
	shortGap        = 100 * time.Millisecond
)

const (
	bell   = 0x07
	escape = 0x1b

	pasteStart = "200"
	pasteEnd   = "\x1b[201~"
)

type state uint8

const (
	ground       state = iota
	escaped            // after ESC
	intermediate       // after ESC and a byte from ! to /
	controlSeq         // after CSI or SS3
	controlText        // within an OSC, DCS, APC, PM or SOS
	skipping           // a fixed number of characters
	pasted
)

// decoder picks the keys out of what a terminal sends. It knows the sequences of ECMA-48 in their 7-bit and
// 8-bit forms, and those that break its rules: Alt keys, X10 mouse reports, the Linux console's F keys and pastes.
type decoder struct {
	state       state
	began, last time.Duration
	length      int // of the sequence

	opener   byte // the character after ESC
	alt      bool // ESC came twice
	params   [len(pasteStart)]byte
	count    int  // of parameter bytes, of characters left to skip, or of those of pasteEnd that have come
	previous byte // within a control string

	lead      byte // of a UTF-8 character
	following int  // bytes of it that are still due
}

// feed takes one byte, which arrived at now. Space and Ctrl-C get through from within anything.
func (d *decoder) feed(b byte, now time.Duration) rune {
	if d.expired(now) {
		d.state = ground
		d.following = 0
	}
	if d.state == ground {
		d.began = now
		d.length = 0
	}
	d.last = now
	d.length++

	key := nothing
	switch {
	case d.withinCharacter(b):
	case b >= 0x80 && b < 0xa0 && d.state != skipping: // the 8-bit form of ESC and a letter
		d.advance(escape)
		d.advance(b - 0x40)
	default:
		key = d.advance(b)
	}
	if b == ' ' || b == ctrlC {
		return rune(b)
	}
	return key
}

func (d *decoder) expired(now time.Duration) bool {
	quiet := now - d.last
	switch {
	case d.state == pasted:
		return quiet >= pasteGap
	case d.length > longestSequence || now-d.began > slowestSequence:
		return quiet >= shortGap
	}
	return quiet >= sequenceGap
}

// withinCharacter reports a later byte of a UTF-8 character, unless that character is an 8-bit control.
func (d *decoder) withinCharacter(b byte) bool {
	if d.following > 0 && b&0xc0 == 0x80 {
		d.following--
		return d.lead != 0xc2 || b >= 0xa0
	}
	d.lead = b
	d.following = 0
	switch {
	case b >= 0xf0:
		d.following = 3
	case b >= 0xe0:
		d.following = 2
	case b >= 0xc2:
		d.following = 1
	}
	return false
}

func (d *decoder) advance(b byte) rune {
	switch {
	case d.state == pasted:
		d.inPaste(b)
	case d.state == controlText:
		if d.previous == escape && b == '\\' || d.opener == ']' && b == bell {
			d.state = ground
		}
		d.previous = b
	case b == escape:
		d.alt = d.state == escaped
		d.state = escaped
	case d.state == escaped:
		d.open(b)
	case d.state == controlSeq:
		return d.inControlSeq(b)
	case d.state == intermediate:
		if b >= '0' {
			d.state = ground
		}
	case d.state == skipping:
		d.skip(d.count - 1)
	case b < 0x80:
		return rune(b)
	}
	return nothing
}

// open takes the character after ESC.
func (d *decoder) open(b byte) {
	d.opener = b
	d.count = 0
	d.previous = 0
	switch {
	case b == '[' || b == 'O':
		d.state = controlSeq
	case b == ']' || b == 'P' || b == '_' || b == '^' || b == 'X':
		d.state = controlText
	case b == 'N': // SS2
		d.skip(1)
	case b > ' ' && b < '0':
		d.state = intermediate
	default: // a key with Alt
		d.state = ground
	}
}

func (d *decoder) skip(characters int) {
	d.state = skipping
	d.count = characters
	if characters == 0 {
		d.state = ground
	}
}

// arrows give the letter that each arrow key stands for, by the last byte of its sequence.
var arrows = map[byte]rune{'A': 'w', 'B': 's', 'C': 'e', 'D': 'q'}

func (d *decoder) inControlSeq(b byte) rune {
	if b < '@' || b > '~' {
		if d.count < len(d.params) {
			d.params[d.count] = b
		}
		d.count++
		return nothing
	}
	d.state = ground
	bare := d.count == 0 // it has no parameters
	csi := d.opener == '['
	arrow, isArrow := arrows[b]
	switch {
	case isArrow && bare && !d.alt:
		return arrow
	case csi && b == 'R' && !bare:
		return cursorReply
	case csi && b == 'M' && bare: // X10 mouse: button, column, row
		d.skip(3)
	case csi && b == '[' && bare: // the Linux console's F1 to F5
		d.skip(1)
	case csi && b == '~' && d.count == len(pasteStart) && string(d.params[:]) == pasteStart:
		d.state = pasted
		d.count = 0
	}
	return nothing
}

func (d *decoder) inPaste(b byte) {
	if b != pasteEnd[d.count] {
		d.count = 0
	}
	if b == pasteEnd[d.count] {
		d.count++
	}
	if d.count == len(pasteEnd) {
		d.state = ground
	}
}
