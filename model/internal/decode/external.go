package decode

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/trotrt/trot/model/internal/ir"
)

// place is where a tensor lies in another file, in the words of the model.
type place struct{ location, offset, length string }

func (p *place) set(key, value string) {
	switch key {
	case "location":
		p.location = value
	case "offset":
		p.offset = value
	case "length":
		p.length = value
	}
}

func (p *place) file() string { return path.Clean(strings.ReplaceAll(p.location, `\`, "/")) }

// external reads the size bytes of a tensor from a file in the model's folder.
func (r *reader) external(t *stored, size int) []byte {
	tensor, file := ir.Quote(t.name), ir.Quote(t.place.location)
	name := t.place.file()
	hasDriveLetter := len(name) > 1 && name[1] == ':'
	if hasDriveLetter || !fs.ValidPath(name) {
		refusef("tensor %s has its external data in %s, a path that leaves the model's folder; "+
			"save the model with its data beside it", tensor, file)
	}
	f, fileSize, err := openRegular(r.folder, name)
	if errors.Is(err, fs.ErrNotExist) {
		refusef("tensor %s has its external data in %s, which is missing; copy that file into the model's folder",
			tensor, file)
	}
	if err != nil {
		refusef("external data %s, which must lie inside the model's folder: %w", file, err)
	}
	defer f.Close()

	offset := t.place.number(t.place.offset, 0)
	length := t.place.number(t.place.length, int64(size))
	if length != int64(size) {
		t.wrongSize(ir.Size(length), "bytes")
	}
	if offset > fileSize-length {
		refusef("external data %s is truncated: it has %d bytes, and tensor %s needs %d from offset %d; copy it again",
			file, fileSize, tensor, length, offset)
	}
	data := make([]byte, size)
	if err := readAt(f, data, offset); err != nil {
		refusef("external data %s: %w", file, err)
	}
	if !r.seen[name] {
		r.seen[name] = true
		r.g.Files = append(r.g.Files, name)
	}
	return data
}

func (p *place) number(text string, otherwise int64) int64 {
	if text == "" {
		return otherwise
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 0 {
		refusef("external data %s has %s as an offset or length", ir.Quote(p.location), ir.Quote(text))
	}
	return n
}

func readAt(f fs.File, data []byte, offset int64) (err error) {
	if s, ok := f.(io.Seeker); ok {
		_, err = s.Seek(offset, io.SeekStart)
	} else {
		_, err = io.CopyN(io.Discard, f, offset)
	}
	if err == nil {
		_, err = io.ReadFull(f, data)
	}
	return err
}
