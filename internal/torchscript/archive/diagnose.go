package archive

import (
	"bytes"
	"errors"
	"io"
	"unicode/utf8"
)

const (
	zipStart    = "PK\x03\x04"
	zipEnd      = "PK\x05\x06"
	zipEndBytes = 22
	zipHeader   = 30 // bytes before the first entry's name
	// Before PyTorch 1.6, torch.save wrote bare pickles, of which the first is this number.
	oldCheckpoint = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19"
	// A zip's last record lies within 64 KiB of its end.
	sampleBytes = 128 << 10
)

const torchFile = "the file is a PyTorch file or other zip archive"

var (
	errTruncated = errors.New(torchFile + ", and is truncated: its end is missing\n" +
		"  copy or download it again")
	errMangled = errors.New(torchFile + " that was converted as text, which ruins it\n" +
		"  get the original, and copy it as binary; in a Git repository, put `*.pt binary` in .gitattributes")
	errDamaged = errors.New(torchFile + ", and is damaged\n" +
		"  copy or download it again, as binary: a conversion of line ends, as for text, does this")
)

// diagnose says why a file cannot be read as a zip.
func diagnose(file *io.SectionReader) error {
	head := make([]byte, min(sampleBytes, file.Size()))
	tail := make([]byte, len(head))
	if _, err := file.ReadAt(head, 0); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if _, err := file.ReadAt(tail, file.Size()-int64(len(tail))); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	starts := func(mark string) bool { return bytes.HasPrefix(head, []byte(mark)) }
	switch {
	case starts("\xef\xbb\xbf" + zipStart), starts("\xff\xfeP\x00K\x00\x03\x00"), starts("\xfe\xff\x00P\x00K\x00\x03"):
		return errMangled // an editor or a shell has added a byte order mark
	case starts("\x80\x02" + oldCheckpoint):
		return ErrCheckpoint
	case !starts(zipStart) || len(head) < zipHeader:
		return ErrOther
	case bytes.Count(head, []byte("\uFFFD")) > 2: // by chance, once in 16 MiB
		return errMangled
	case !bytes.Contains(tail, []byte(zipEnd)):
		return errTruncated
	case isUTF8(head), hasOnlyCRLF(head):
		return errMangled
	case len(tail)-bytes.LastIndex(tail, []byte(zipEnd)) < zipEndBytes:
		return errTruncated
	}
	return errDamaged
}

// isUTF8 allows for a last character that the sample cuts in two.
func isUTF8(sample []byte) bool { return len(sample)-len(bytes.ToValidUTF8(sample, nil)) < utf8.UTFMax }

func hasOnlyCRLF(sample []byte) bool {
	lines := bytes.Count(sample, []byte("\n"))
	return lines > 2 && lines == bytes.Count(sample, []byte("\r\n"))
}
