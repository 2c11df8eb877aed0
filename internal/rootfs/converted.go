package rootfs

import (
	"io/fs"
	"slices"
)

// IndexName is the file that marks a folder which convert wrote.
const IndexName = ".kubeplain-index.json"

// IsConverted reports whether convert wrote the folder with these entries. What is in it follows from the sources, so
// it is no part of one.
func IsConverted(entries []fs.DirEntry) bool {
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == IndexName })
}
