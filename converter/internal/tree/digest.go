package tree

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// sealPrefix starts the last line of a private file. The digest stands there, and not in the index, because a weak
// password could be guessed from it.
const sealPrefix = "# kubeplain-sha256: "

// digest ignores the kind of line end, which git may change in a checkout.
func digest(content []byte) string {
	sum := sha256.Sum256(withPlainLineEnds(content))
	return hex.EncodeToString(sum[:])
}

func withPlainLineEnds(content []byte) []byte {
	return bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
}

func sealed(content []byte) []byte {
	return append(content[:len(content):len(content)], sealPrefix+digest(content)+"\n"...)
}

// diskFile is what stands at a path.
type diskFile struct {
	exists bool
	// content is nil for anything but a regular file.
	content []byte
}

// onDisk looks at a path in a folder, which is nil if it does not exist.
func onDisk(root *os.Root, name string) (diskFile, error) {
	if root == nil {
		return diskFile{}, nil
	}
	content, err := readRegular(root, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return diskFile{}, nil
	case errors.Is(err, errIrregular) || errors.Is(err, syscall.ENOTDIR):
		return diskFile{exists: true}, nil
	}
	return diskFile{true, withPlainLineEnds(content)}, err
}

func (d diskFile) equals(content []byte) bool {
	return d.content != nil && bytes.Equal(d.content, withPlainLineEnds(content))
}

func (d diskFile) isSealed() bool {
	start := bytes.LastIndex(d.content, []byte(sealPrefix))
	return start >= 0 && bytes.Equal(d.content, sealed(d.content[:start]))
}

// isUntouched reports whether the file is as a run left it, by its entry in the index, which may be nil.
func (d diskFile) isUntouched(entry *File) bool {
	if entry == nil || d.content == nil {
		return false
	}
	sum := digest(d.content)
	return sum == entry.Digest || sum == entry.Replaces || d.isSealed()
}
